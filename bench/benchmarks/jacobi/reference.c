#include "bench/benchmarks/jacobi/reference.h"

#include "bench/models/host/threads.h"

#include <math.h>
#include <stdlib.h>

static void sweep_part(int thread, int threads, void *context)
{
    const struct reference *reference = context;
    int64_t side = reference->side, pitch = side + 2;
    struct span rows = span_of(side, thread, threads);
    for (int64_t i = rows.first + 1; i <= rows.first + rows.count; i++) {
        const real *old = reference->values + i * pitch;
        real *new = reference->spare + i *pitch;
        for (int64_t j = 1; j <= side; j++)
            new[j] = (old[j - 1] + old[j + 1] + old[j - pitch] + old[j + pitch]) / 4;
    }
}

/* Sets the points inside the boundary from a reference that has made fewer sweeps. */
static void fill_from_smaller_grid(const struct reference *reference, struct reference smaller)
{
    const int64_t side = reference->side;
    for (int64_t i = 0; i < side; i++) {
        const real *from = smaller.values + reference_index(&smaller, i) * (smaller.side + 2);
        real *to = reference->values + (i + 1) * (side + 2) + 1;
        for (int64_t j = 0; j < side; j++)
            to[j] = from[reference_index(&smaller, j)];
    }
}

struct reference jacobi_reference(int64_t size, int64_t sweeps)
{
    int64_t side = reference_side(size, sweeps), pitch = side + 2, points = pitch * pitch;
    const int64_t earlier_sweeps = reference_get_earlier_sweeps(side, sweeps);
    const struct reference smaller =
        earlier_sweeps ? jacobi_reference(side, earlier_sweeps) : (struct reference){};
    size_t bytes = (size_t)points * sizeof(real);
    struct reference reference = {size, sweeps, side, malloc(bytes), malloc(bytes)};
    if (!reference.values || !reference.spare)
        fatal(OUTCOME_FAILED, "out of memory for the reference grid");
    for (int64_t at = 0; at < points; at++)
        reference.values[at] = reference.spare[at] = starting_value(at / pitch - 1, at % pitch - 1);
    if (earlier_sweeps)
        fill_from_smaller_grid(&reference, smaller);
    free(smaller.values);

    for (int64_t sweep = earlier_sweeps; sweep < sweeps; sweep++) {
        if (side < PERIOD)
            sweep_part(0, 1, &reference);
        else
            threads_run(sweep_part, &reference);
        real *swept = reference.spare;
        reference.spare = reference.values;
        reference.values = swept;
    }
    for (int64_t at = 0; at < points; at++) {
        /* Not fmax, on which GCC 12 crashes for arm64. */
        double change = fabs(reference.values[at] - reference.spare[at]);
        if (change > reference.change)
            reference.change = change;
    }
    free(reference.spare);
    reference.spare = NULL;
    return reference;
}
