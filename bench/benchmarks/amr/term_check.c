/* Detects one lost term. Far from the feature every flux cancels, so a kernel could skip most cells
 * and still match the exact solution. Here the timed kernels therefore take a pseudo-random field
 * on the final mesh through one regrid and one step, and every cell must match a reference to
 * within rounding. The reference sums fluxes, finds neighbours by their coordinates, and shares no
 * arithmetic with the kernels. Any rank can compute any cell. */
#include "bench/benchmarks/amr/solver.h"
#include "bench/harness/benchmark.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cells are under 4, and take fewer than 128 roundings. A typical term is over 10^-5. */
static constexpr double TOLERANCE = 4 * 128 * DBL_EPSILON / 2;

enum stage { STAGE_OLD_MESH = -1, STAGE_REMAPPED, STAGE_HALF_STEP, STAGE_FULL_STEP, STAGE_COUNT };

/* A position along each axis, in finest cells. A cell's position is its south-west corner. */
struct point {
    int along[2];
};

struct reference {
    const struct amr *amr;
    const struct amr_leaf *leaf; /* the patch that is being computed */
    enum stage stage;            /* that is being computed; `cells` has the earlier ones */
    double *cells[STAGE_COUNT];
};

static double get_cell(const struct reference *reference, enum stage stage, struct point point);

static struct point move_point(struct point point, int axis, int distance)
{
    point.along[axis] += distance;
    return point;
}

/* Returns the position of the cell of width `span` that contains `point`. */
static struct point align_point(struct point point, int span)
{
    return (struct point){{point.along[0] & -span, point.along[1] & -span}};
}

static struct point get_position(const struct amr_leaf *leaf, int side, int row, int column)
{
    return (struct point){
        {leaf->x * side + column * leaf->span, leaf->y * side + row * leaf->span}};
}

static const struct amr_leaf *find_leaf(const struct amr *amr, enum stage stage, struct point point)
{
    const struct amr_mesh *mesh = stage == STAGE_OLD_MESH ? &amr->before->mesh : &amr->now->mesh;
    const int side = amr->problem.side;
    return &mesh->leaves[mesh->map[point.along[1] / side * mesh->tiles + point.along[0] / side]];
}

/* From 1 to 2. */
static double get_input(const struct amr *amr, struct point point)
{
    return 1 +
           index_hash((int64_t)point.along[1] * amr->problem.size + point.along[0], 9) * 0x1p-32;
}

/* Returns the difference along `axis` between a cell of `leaf` and its half that contains `point`.
 * The slope is one-sided at the patch's edges. */
static double get_half_offset(const struct reference *reference, enum stage stage,
                              const struct amr_leaf *leaf, struct point point, int axis)
{
    const int side = reference->amr->problem.side, span = leaf->span;
    const struct point cell = align_point(point, span);
    const int index = (cell.along[axis] - get_position(leaf, side, 0, 0).along[axis]) / span;
    const int below = index > 0, above = index < side - 1;
    const double slope = (get_cell(reference, stage, move_point(cell, axis, above * span)) -
                          get_cell(reference, stage, move_point(cell, axis, -below * span))) /
                         (above + below);
    return (point.along[axis] == cell.along[axis] ? -slope : slope) / 4;
}

static double remap_cell(const struct reference *reference, struct point cell, int span)
{
    const struct amr *amr = reference->amr;
    const struct amr_leaf *old = find_leaf(amr, STAGE_OLD_MESH, cell);
    if (old->span == span)
        return get_input(amr, cell);
    if (old->span > span)
        return get_input(amr, align_point(cell, old->span)) +
               get_half_offset(reference, STAGE_OLD_MESH, old, cell, 0) +
               get_half_offset(reference, STAGE_OLD_MESH, old, cell, 1);
    const struct point upper = move_point(cell, 1, old->span);
    return (get_input(amr, cell) + get_input(amr, move_point(cell, 0, old->span)) +
            get_input(amr, upper) + get_input(amr, move_point(upper, 0, old->span))) /
           4;
}

/* Returns what a cell of width `span` gains in a step through `face`. */
static inline double compute_inflow(const struct amr *amr, int span, int face, double own,
                                    double neighbour)
{
    const double flow = face < AMR_SOUTH ? AMR_FLOW_X : AMR_FLOW_Y, per_width = 1.0 / span;
    const double inward_flow = face & 1 ? -flow : flow;
    return (amr->problem.diffusion * (neighbour - own) * per_width +
            inward_flow * (neighbour + own) / 2) *
           per_width;
}

static double get_inflow(const struct reference *reference, enum stage stage, struct point cell,
                         int span, int face)
{
    const struct amr *amr = reference->amr;
    const int axis = face / 2, size = amr->problem.size;
    struct point beyond = move_point(cell, axis, face & 1 ? span : -1);
    beyond.along[axis] = (beyond.along[axis] + size) % size;
    const struct amr_leaf *other = find_leaf(amr, stage, beyond);
    const struct point adjacent = align_point(beyond, other->span);
    if (other->span < span) {
        const struct point second = move_point(adjacent, !axis, other->span);
        return -(get_inflow(reference, stage, adjacent, other->span, face ^ 1) +
                 get_inflow(reference, stage, second, other->span, face ^ 1)) /
               4;
    }
    const double own = get_cell(reference, stage, cell);
    double neighbour = get_cell(reference, stage, adjacent);
    /* A coarser cell's centre is 1.5 widths away. */
    if (other->span > span)
        neighbour =
            own + (neighbour + get_half_offset(reference, stage, other, beyond, !axis) - own) / 1.5;
    return compute_inflow(amr, span, face, own, neighbour);
}

static double get_step_fraction(enum stage stage)
{
    return stage == STAGE_HALF_STEP ? 0.5 : 1;
}

static double compute_cell(const struct reference *reference, enum stage stage, struct point cell,
                           int span)
{
    if (stage == STAGE_REMAPPED)
        return remap_cell(reference, cell, span);
    double change = 0;
    for (int face = 0; face < AMR_FACES; face++)
        change += get_inflow(reference, stage - 1, cell, span, face);
    return get_cell(reference, STAGE_REMAPPED, cell) + get_step_fraction(stage) * change;
}

static double get_cell(const struct reference *reference, enum stage stage, struct point point)
{
    if (stage == STAGE_OLD_MESH)
        return get_input(reference->amr, point);
    const int side = reference->amr->problem.side;
    const struct amr_leaf *leaf = find_leaf(reference->amr, stage, point);
    if (leaf != reference->leaf || stage >= reference->stage)
        return compute_cell(reference, stage, point, leaf->span);
    const int column = (point.along[0] - leaf->x * side) >> leaf->coarseness;
    const int row = (point.along[1] - leaf->y * side) >> leaf->coarseness;
    return reference->cells[stage][row * side + column];
}

/* The same as compute_cell(), for the cells of a row whose neighbours are all in the patch. */
static void advance_inner_cells(const struct reference *reference, int row)
{
    const struct amr *amr = reference->amr;
    const int side = amr->problem.side, span = reference->leaf->span;
    const int offsets[AMR_FACES] = {-1, 1, -side, side};
    const double *start = reference->cells[STAGE_REMAPPED];
    const double *from = reference->cells[reference->stage - 1];
    double *restrict to = reference->cells[reference->stage];
    for (int i = row * side + 1; i < (row + 1) * side - 1; i++) {
        double change = 0;
        for (int face = 0; face < AMR_FACES; face++)
            change += compute_inflow(amr, span, face, from[i], from[i + offsets[face]]);
        to[i] = start[i] + get_step_fraction(reference->stage) * change;
    }
}

static void compute_stage(const struct reference *reference)
{
    const struct amr_leaf *leaf = reference->leaf;
    const int side = reference->amr->problem.side;
    for (int row = 0; row < side; row++) {
        const bool has_inner_cells = reference->stage != STAGE_REMAPPED && row && row < side - 1;
        if (has_inner_cells)
            advance_inner_cells(reference, row);
        for (int column = 0; column < side; column += has_inner_cells ? side - 1 : 1)
            reference->cells[reference->stage][row * side + column] = compute_cell(
                reference, reference->stage, get_position(leaf, side, row, column), leaf->span);
    }
}

static bool check_patch(struct reference *reference, const real *cells)
{
    const int side = reference->amr->problem.side;
    for (reference->stage = STAGE_REMAPPED; reference->stage < STAGE_COUNT; reference->stage++)
        compute_stage(reference);
    const double *expected = reference->cells[STAGE_FULL_STEP];
    for (int row = 0; row < side; row++, cells += amr_pitch(side), expected += side)
        for (int column = 0; column < side; column++)
            if (!(fabs(cells[column] - expected[column]) <= TOLERANCE)) {
                const struct point cell = get_position(reference->leaf, side, row, column);
                return check_failed("after a regrid and a step of a random field, the cell at "
                                    "(%d, %d) is %.17g, not %.17g",
                                    cell.along[0], cell.along[1], cells[column], expected[column]);
            }
    return true;
}

struct slot_visit {
    const struct amr *amr;
    const struct amr_side *side;
    double *peaks; /* of the input, for each patch of this rank */
};

static bool check_slots(const void *values, struct span span, void *context)
{
    const struct slot_visit *visit = context;
    const struct amr *amr = visit->amr;
    const size_t cell_count = (size_t)amr->problem.side * amr->problem.side;
    double *cells = calloc(STAGE_COUNT * cell_count, sizeof *cells);
    if (!cells)
        return check_failed("out of memory for the reference of a patch");
    struct reference reference = {amr,
                                  .cells = {cells, cells + cell_count, cells + 2 * cell_count}};
    bool passed = true;
    for (int64_t i = 0; passed && i < span.count; i++) {
        reference.leaf = &amr->now->mesh.leaves[visit->side->patch_in[span.first + i]];
        passed =
            check_patch(&reference, (const real *)values + amr_first_cell(amr->problem.side, i));
    }
    free(cells);
    return passed;
}

/* The ghosts start as NaN. */
static void write_inputs(void *values, struct span span, const void *context)
{
    const struct slot_visit *visit = context;
    const struct amr *amr = visit->amr;
    const int side = amr->problem.side;
    memset(values, 0xff, span.count * amr_slot_values(side) * sizeof(real));
    for (int64_t i = 0; i < span.count; i++) {
        const int patch = visit->side->patch_in[span.first + i];
        const struct amr_leaf *leaf = &amr->now->mesh.leaves[patch];
        real *cells = (real *)values + amr_first_cell(side, i), maximum = 0;
        for (int row = 0; row < side; row++, cells += amr_pitch(side))
            for (int column = 0; column < side; column++) {
                cells[column] = get_input(amr, get_position(leaf, side, row, column));
                maximum = cells[column] > maximum ? cells[column] : maximum;
            }
        visit->peaks[patch] = maximum - AMR_BACKGROUND;
    }
}

static void fill_and_check_peaks(struct amr *amr)
{
    double *peaks = calloc(amr->now->mesh.count, sizeof *peaks);
    if (!peaks)
        fatal(OUTCOME_FAILED, "out of memory for the check of the peaks");
    AMR_FOR_SIDES (side, amr)
        array_fill(amr->job, amr_slots_of(amr, side), write_inputs,
                   &(struct slot_visit){amr, side, peaks});
    amr_measure_peaks(amr);
    AMR_FOR_SIDES (side, amr)
        for (int slot = 0; slot < side->slot_count; slot++) {
            const int patch = side->patch_in[slot];
            if (amr->per_patch[patch] != peaks[patch])
                check_failed("the peak of a random field in patch %d is %.17g, not %.17g", patch,
                             amr->per_patch[patch], peaks[patch]);
        }
    free(peaks);
}

void amr_check_terms(struct amr *amr, const struct amr_graph *graph)
{
    const struct amr_totals timed_totals = amr->totals;
    fill_and_check_peaks(amr);
    /* The random field's own peaks would refine every patch. */
    amr_predict_peaks(amr, amr->problem.steps);
    amr_regrid(amr);
    amr_make_batches(amr);
    graph->run(amr, amr->problem.steps, 1);
    AMR_FOR_SIDES (side, amr)
        array_inspect(amr->job, amr_slots_of(amr, side), check_slots,
                      &(struct slot_visit){amr, side});
    /* Keeps this step out of the next repetition's logs, and out of the last one's totals. */
    amr_logs_settle(amr, 0);
    amr->totals = timed_totals;
}
