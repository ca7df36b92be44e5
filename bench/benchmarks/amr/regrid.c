/* Makes the first mesh and each next one, and moves the field to it. */
#include "bench/benchmarks/amr/solver.h"

#include <string.h>

static struct amr_layout *create_layout(struct amr *amr, size_t most)
{
    struct job *job = amr->job;
    struct amr_layout *layout = job_allocate(job, sizeof *layout);
    amr_mesh_create(&layout->mesh, job, &amr->problem);
    layout->cuts = job_allocate(job, (amr->owner_count + 1) * sizeof *layout->cuts);
    layout->owners = job_allocate(job, most * sizeof *layout->owners);
    layout->slots = job_allocate(job, most * sizeof *layout->slots);
    layout->particles = job_allocate(job, most * sizeof *layout->particles);
    return layout;
}

void amr_layouts_create(struct amr *amr)
{
    const size_t most = amr_most_patches(&amr->problem);
    amr->now = create_layout(amr, most);
    amr->before = create_layout(amr, most);
    amr->per_patch = job_allocate(amr->job, (most + 1) * sizeof *amr->per_patch);
    amr->per_pair =
        job_allocate(amr->job, sizeof(double) * amr->owner_count * (amr->owner_count + AMR_COSTS));
    amr->one_slot = job_allocate(amr->job, amr_slot_values(amr->problem.side) * sizeof(real));
    amr->table = job_allocate(amr->job, most * amr_table_bytes(&amr->problem));
    amr->reads = job_allocate(amr->job, most * (2 * AMR_FACES + 1) * sizeof *amr->reads);
}

/* By the peaks in amr->per_patch. */
static void adapt_mesh(struct amr *amr)
{
    struct amr_layout *old = amr->now;
    amr->now = amr->before;
    amr->before = old;
    amr_mesh_adapt(&amr->now->mesh, &old->mesh, amr->per_patch);
}

void amr_measure_peaks(struct amr *amr)
{
    const int columns = amr->problem.side, patches = amr->now->mesh.count;
    memset(amr->per_patch, 0, patches * sizeof *amr->per_patch);
    AMR_FOR_SIDES (side, amr) {
        const size_t bytes = (size_t)side->slot_count * columns * sizeof(real);
        amr_reserve(&side->scratch, bytes);
        amr_run(amr, &side->home, AMR_PEAKS,
                (struct amr_work){.blocks = side->slot_count,
                                  .from = side->home.fields[0].data,
                                  .to = side->scratch.data});
        amr_download(&side->home, amr->table, &side->scratch, bytes);
        const real *column = amr->table;
        for (int slot = 0; slot < side->slot_count; slot++) {
            double peak = 0;
            for (const real *end = column + columns; column < end; column++)
                peak = *column > peak ? *column : peak;
            amr->per_patch[side->patch_in[slot]] = peak;
        }
    }
    ranks_reduce(amr->per_patch, patches, REDUCE_MAX);
}

/* A table in amr->table has a row for each of this rank's patches: side by side, slot by slot. */
static int table_row(struct amr *amr, int patch)
{
    const int *cuts = amr->now->cuts;
    return cuts[amr->now->owners[patch]] - cuts[amr->sides[0].owner] + amr->now->slots[patch];
}

static void upload_table(struct amr *amr, const struct amr_side *side, struct amr_space *space,
                         struct buffer *to, size_t row_bytes)
{
    const int first = amr->now->cuts[side->owner] - amr->now->cuts[amr->sides[0].owner];
    amr_upload(space, to, (char *)amr->table + first * row_bytes, side->slot_count * row_bytes);
}

static struct amr_source origin_of(struct amr *amr, int patch)
{
    const struct amr_layout *old = amr->before;
    const struct amr_leaf *leaf = &amr->now->mesh.leaves[patch];
    struct amr_source source = {old->mesh.leaves[leaf->origin].coarseness - leaf->coarseness,
                                amr_quarter(leaf)};
    for (int nth = 0; nth < (source.size == AMR_FINER ? 4 : 1); nth++) {
        int origin = leaf->origin + nth;
        struct amr_strip cells = {amr_first_cell(amr->problem.side, old->slots[origin]), 1};
        source.strips[nth] =
            amr_mail_route(amr, old->owners[origin], amr->now->owners[patch], cells);
    }
    return source;
}

static void wire_origins(struct amr *amr)
{
    for (int patch = 0; patch < amr->now->mesh.count; patch++) {
        struct amr_source source = origin_of(amr, patch);
        if (amr_side_of(amr, amr->now->owners[patch]))
            ((struct amr_source *)amr->table)[table_row(amr, patch)] = source;
    }
}

static size_t field_bytes(const struct amr *amr, const struct amr_side *side)
{
    return (size_t)side->slot_count * amr_slot_values(amr->problem.side) * sizeof(real);
}

/* The half steps' field is free, so the new cells are made there. */
static void migrate_cells(struct amr *amr)
{
    amr_mail_plan(amr, amr->problem.side * amr_pitch(amr->problem.side), wire_origins);
    AMR_FOR_SIDES (side, amr)
        amr_mail_pack(amr, side, 0);
    amr_mail_deliver(amr);
    AMR_FOR_SIDES (side, amr) {
        struct buffer *fields = side->home.fields;
        amr->totals.migrated += (double)side->in.total;
        upload_table(amr, side, &side->home, &side->scratch, sizeof(struct amr_source));
        amr_reserve(&fields[1], field_bytes(amr, side));
        amr_run(amr, &side->home, AMR_REMAP,
                (struct amr_work){.blocks = side->slot_count,
                                  .table = side->scratch.data,
                                  .from = fields[0].data,
                                  .other = side->in.buffer.data,
                                  .to = fields[1].data});
        amr_swap(&fields[0], &fields[1]);
    }
}

static struct amr_source beyond_face(struct amr *amr, int patch, int face)
{
    const struct amr_layout *layout = amr->now;
    const struct amr_leaf *leaves = layout->mesh.leaves, *leaf = &leaves[patch];
    const int *neighbours = leaf->neighbours[face];
    struct amr_source source = {leaves[neighbours[0]].coarseness - leaf->coarseness,
                                amr_quarter(leaf) >> (face < AMR_SOUTH) & 1};
    for (int nth = 0; nth < (source.size == AMR_FINER ? 2 : 1); nth++)
        source.strips[nth] =
            amr_mail_route(amr, layout->owners[neighbours[nth]], layout->owners[patch],
                           amr_edge(amr->problem.side, layout->slots[neighbours[nth]], face ^ 1));
    return source;
}

static void wire_faces(struct amr *amr)
{
    for (int patch = 0; patch < amr->now->mesh.count; patch++) {
        const struct amr_leaf *leaf = &amr->now->mesh.leaves[patch];
        struct amr_patch wired = {leaf->x * amr->problem.side, leaf->y * amr->problem.side,
                                  1.0F / (float)leaf->span};
        for (int face = 0; face < AMR_FACES; face++)
            wired.faces[face] = beyond_face(amr, patch, face);
        if (amr_side_of(amr, amr->now->owners[patch]))
            ((struct amr_patch *)amr->table)[table_row(amr, patch)] = wired;
    }
}

static void furnish(struct amr *amr, const struct amr_side *side, struct amr_space *space)
{
    amr_reserve(&space->fields[0], field_bytes(amr, side));
    amr_reserve(&space->fields[1], field_bytes(amr, side));
    amr_reserve(&space->particles, side->particle_count * sizeof(struct amr_particle));
    upload_table(amr, side, space, &space->patches, sizeof(struct amr_patch));
    amr_upload(space, &space->slots, amr->now->slots, amr->now->mesh.count * sizeof(int32_t));
}

static void share_out(struct amr *amr)
{
    amr_particles_count(amr);
    amr_balance_cut(amr);
    amr_assign_slots(amr);
    amr_particles_move(amr);
}

static void prepare_steps(struct amr *amr)
{
    amr_mail_plan(amr, amr->problem.side, wire_faces);
    AMR_FOR_SIDES (side, amr) {
        furnish(amr, side, &side->home);
        if (side->away)
            furnish(amr, side, side->away);
    }
}

void amr_regrid(struct amr *amr)
{
    adapt_mesh(amr);
    share_out(amr);
    migrate_cells(amr);
    prepare_steps(amr);
}

void amr_predict_peaks(struct amr *amr, int step)
{
    const struct amr_problem *problem = &amr->problem;
    for (int patch = 0; patch < amr->now->mesh.count; patch++) {
        const struct amr_leaf *leaf = &amr->now->mesh.leaves[patch];
        amr->per_patch[patch] =
            amr_get_profile_peak(problem, 0, step, leaf->x * problem->side, leaf->coarseness) *
            amr_get_profile_peak(problem, 1, step, leaf->y * problem->side, leaf->coarseness);
    }
}

struct filling {
    const struct amr *amr;
    const struct amr_side *side;
};

/* The ghosts start as NaN. */
static void fill_slots(void *values, struct span span, const void *context)
{
    const struct filling *filling = context;
    const struct amr_problem *problem = &filling->amr->problem;
    const int side = problem->side;
    memset(values, 0xff, span.count * amr_slot_values(side) * sizeof(real));
    for (int nth = 0; nth < span.count; nth++) {
        const int patch = filling->side->patch_in[span.first + nth];
        struct amr_exact exact;
        amr_leaf_exact(problem, &filling->amr->now->mesh.leaves[patch], 0, &exact);
        real *cells = (real *)values + amr_first_cell(side, nth);
        for (int row = 0; row < side; row++, cells += amr_pitch(side))
            for (int column = 0; column < side; column++)
                cells[column] = amr_exact_cell(&exact, row, column);
    }
}

void amr_start(struct amr *amr)
{
    amr_mesh_start(&amr->now->mesh);
    for (int level = 1; level < amr->problem.levels; level++) {
        amr_predict_peaks(amr, 0);
        adapt_mesh(amr);
    }
    amr_particles_start(amr);
    share_out(amr);
    prepare_steps(amr);
    AMR_FOR_SIDES (side, amr)
        array_fill(amr->job, amr_slots_of(amr, side), fill_slots, &(struct filling){amr, side});
}
