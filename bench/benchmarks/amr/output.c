/* The files that a user can ask for. */
#include "bench/benchmarks/amr/solver.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *amr_output_path(struct job *job, const char *variable)
{
    char *path = job_allocate(job, PATH_MAX + 1);
    const char *setting = getenv(variable);
    snprintf(path, PATH_MAX + 1, "%s", setting ? setting : "");
    ranks_broadcast(path, PATH_MAX, 0);
    if (!*path)
        return NULL;
    FILE *file = fopen(path, "a");
    if (!file)
        fatal(OUTCOME_WRONG_REQUEST, "%s: %s: %s", variable, strerror(errno), path);
    fclose(file);
    return path;
}

void amr_output_write(struct amr *amr, const char *path, void (*write)(struct amr *, FILE *))
{
    for (int rank = 0; rank < ranks.count; rank++) {
        if (rank == ranks.rank) {
            FILE *file = fopen(path, rank ? "a" : "w");
            if (file)
                write(amr, file);
            if (!file || ferror(file) | fclose(file))
                fatal(OUTCOME_FAILED, "cannot write %s: %s", path, strerror(errno));
        }
        ranks_barrier();
    }
}

/* Returns a copy of the slot's cells, which is valid until the next call. */
static const real *fetch_patch(struct amr *amr, struct amr_side *side, int slot)
{
    struct array one = amr_slots_of(amr, side);
    one.first = slot;
    one.count = 1;
    array_download(amr->job, one, amr->one_slot);
    return amr->one_slot + amr_first_cell(amr->problem.side, 0);
}

void amr_output_field(struct amr *amr, FILE *file)
{
    const int cells = amr->problem.side;
    AMR_FOR_SIDES (side, amr)
        for (int slot = 0; slot < side->slot_count; slot++) {
            const struct amr_leaf *leaf = &amr->now->mesh.leaves[side->patch_in[slot]];
            const real head[] = {leaf->x * cells, leaf->y * cells, leaf->span};
            const real *row = fetch_patch(amr, side, slot);
            fwrite(head, sizeof head, 1, file);
            for (int nth = 0; nth < cells; nth++, row += amr_pitch(cells))
                fwrite(row, sizeof *row, cells, file);
        }
}
