/* The starting grid, and what sweeps must make of it.
 *
 * The start repeats every PERIOD points. News of the boundary travels one point a sweep, so the
 * rest of the grid stays periodic, and a small grid holds the exact answer for every point of a
 * large one. Values lie in [1, 2), where a quarter of a sum is exact, so no error is allowed. */
#pragma once

#include "bench/harness/arrays.h"

enum { PERIOD = 127 };

/* Row and column run from -1 to the size, the boundary included. */
static inline real starting_value(int64_t row, int64_t column)
{
    uint32_t bits = index_hash((row + 1) % PERIOD * PERIOD + (column + 1) % PERIOD, 0);
    return 1 + (real)(bits >> 12) * (real)0x1p-20;
}

struct reference {
    int64_t size, sweeps;
    int64_t side;
    real *values, *spare; /* (side + 2)^2 each */
    double change;        /* in the last sweep */
};

/* The side of the small grid: a whole period that neither edge has reached, between the two. */
static inline int64_t reference_side(int64_t size, int64_t sweeps)
{
    int64_t smallest = 2 * sweeps + PERIOD;
    return size <= smallest ? size : smallest + (size - smallest) % PERIOD;
}

/* Early sweeps need a smaller grid than late ones, so the reference grows in stages. Returns the
 * sweeps to make on smaller grids, before those on a grid of `side`. */
static inline int64_t reference_get_earlier_sweeps(int64_t side, int64_t sweeps)
{
    return greatest(0, least(sweeps, (side - PERIOD) / 2) - PERIOD / 2);
}

/* Returns the updates that jacobi_reference() makes. */
static inline double reference_count_updates(int64_t size, int64_t sweeps)
{
    double update_count = 0;
    while (sweeps) {
        size = reference_side(size, sweeps);
        const int64_t earlier_sweeps = reference_get_earlier_sweeps(size, sweeps);
        update_count += (double)size * (double)size * (double)(sweeps - earlier_sweeps);
        sweeps = earlier_sweeps;
    }
    return update_count;
}

/* Where a row or column of the large grid is in the small one's arrays. */
static inline int64_t reference_index(const struct reference *reference, int64_t index)
{
    int64_t near = reference->sweeps, removed = reference->size - reference->side;
    if (index < near)
        return index + 1;
    return 1 + (index - removed >= near + PERIOD || !removed ? index - removed
                                                             : near + (index - near) % PERIOD);
}

/* The caller frees its `values`. */
#define jacobi_reference REAL_SYMBOL(jacobi_reference)
struct reference jacobi_reference(int64_t size, int64_t sweeps);
