/* `tuned` on a GPU, in standard OpenMP, which has no shuffles. The two ways differ in where the
 * force on a column is summed. */
#pragma once

#define ATOMIC_ADD(to, value) _Pragma("omp atomic")(to) += (value)

#include "bench/benchmarks/nbody/atomic_strips.h"
#include "bench/benchmarks/nbody/scalars.h"
#include "bench/models/omp/offload.h"

enum { TEAM_MEMORY, ATOMICS };
static const char *const gpu_strategies[] = {"team-memory", "atomics", NULL};

enum { SLOTS = NBODY_TEAM_THREADS };

struct team_columns {
    struct body bodies[SLOTS];
    struct triple forces[SLOTS];
};

/* Each thread owns a few slots at a time, and takes over its neighbour's at each barrier. A thread
 * ends with the slots that it began with, so none is needed before those are refilled. */
STRIP_INLINE void rotate_columns(struct strip *strip, struct team_columns *team,
                                 struct nbody_set columns, real softening_squared)
{
    const int thread = omp_get_thread_num(), threads = omp_get_num_threads(),
              count = (int)columns.count;
    for (int j = thread; j < count; j += threads) {
        team->bodies[j] = columns.bodies[j];
        team->forces[j] = (struct triple){0, 0, 0};
    }
    int owned = thread;
    do {
        for (int j = owned; j < count; j += threads)
            strip_meet(strip, STRIP_ROWS, &team->bodies[j], &team->forces[j], softening_squared);
        owned = owned + 1 < threads ? owned + 1 : 0;
#pragma omp barrier
    } while (owned != thread);
    for (int j = thread; j < count; j += threads)
        add_atomically(&columns.forces[j], team->forces[j]);
}

/* The runtime can give a team fewer threads than were asked for; they then take several turns. */
STRIP_INLINE void sum_tile(struct nbody_tile tile, struct team_columns *team,
                           real softening_squared)
{
    const int threads = omp_get_num_threads();
    for (int first = 0; first < (int)tile.rows.count; first += threads * STRIP_ROWS) {
        struct strip strip;
        strip_load(&strip, &tile, first + omp_get_thread_num(), threads);
        for (int column = 0; column < (int)tile.columns.count; column += SLOTS)
            rotate_columns(&strip, team, nbody_subset(tile.columns, column, SLOTS),
                           softening_squared);
        add_to_rows(&strip, tile.rows, first + omp_get_thread_num(), threads);
    }
}

static void UNIQUE(sum_in_teams)(const struct nbody_sum *sum, const struct launch *launch)
{
    UNPACK_SUM(sum);
    const int threads = offload_shape(launch, 1).threads;
    const int side = (int)greatest(threads, STRIPS) * STRIP_ROWS;
    const struct span tiles = nbody_tiles(sum, side);
    const struct offload_shape shape = offload_shape(launch, tiles.count * threads);
    const int64_t first = tiles.first, end = tiles.first + tiles.count;
    PRAGMA_EXPANDED(omp target teams device(shape.device) num_teams(shape.teams)
                        thread_limit(OFFLOAD_THREADS(threads)) SUM_POINTERS)
    {
#if defined(__clang__) && !defined(OFFLOAD_TO_CPU)
        /* One for each team. Unless it is static, clang starts the region in generic mode. */
        static struct team_columns team __attribute__((loader_uninitialized));
#pragma omp allocate(team) allocator(omp_pteam_mem_alloc)
#else
        struct team_columns team;
#endif
#pragma omp parallel
        for (int64_t number = first + omp_get_team_num(); number < end;
             number += omp_get_num_teams())
            sum_tile(nbody_tile_at(PACKED_SUM, side, number), &team, softening_squared);
    }
}

/* One flat loop, which suits a compiler that makes warps of threads. */
static void UNIQUE(sum_in_strips)(const struct nbody_sum *sum, const struct launch *launch)
{
    UNPACK_SUM(sum);
    enum { SIDE = STRIPS * STRIP_ROWS };
    const struct span tiles = nbody_tiles(sum, SIDE);
    const int64_t first = tiles.first, strips = tiles.count * STRIPS;
    const struct offload_shape shape = offload_shape(launch, strips);
    OFFLOAD_SHAPED(shape, SUM_POINTERS)
    for (int64_t i = 0; i < strips; i++)
        sum_strip(nbody_tile_at(PACKED_SUM, SIDE, first + i / STRIPS), (int)(i % STRIPS),
                  softening_squared);
}
