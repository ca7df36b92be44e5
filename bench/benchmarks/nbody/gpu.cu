/* The N-body kernels in CUDA and HIP. */
#include "bench/benchmarks/nbody/strip.h"
#include "bench/models/gpu/gpu.h"

GPU_KERNEL plain_sum(nbody_sum sum)
{
    GPU_FOR_THREADS (i, 0, sum.rows.count)
        sum.rows.forces[i] = nbody_force_on(&sum.rows.bodies[i], sum.columns.bodies,
                                            sum.columns.count, sum.softening_squared);
}

GPU_INLINE void add_atomically(nbody_set set, int i, triple force)
{
    if (i >= (int)set.count)
        return;
    atomicAdd(&set.forces[i].x, force.x);
    atomicAdd(&set.forces[i].y, force.y);
    atomicAdd(&set.forces[i].z, force.z);
}

/* A warp takes a tile, and each lane keeps ROWS of its rows. A warp's width of columns at a time
 * goes once round the lanes, each with its force, so nothing is shared and no thread waits. */
template <int ROWS>
GPU_INLINE void sum_tile(nbody_tile tile, real softening_squared)
{
    const int lane = threadIdx.x % GPU_WARP, next = (lane + 1) % GPU_WARP;
    strip rows;
    strip_load(&rows, &tile, lane, GPU_WARP);

#pragma unroll 1
    for (int first = 0; first < (int)tile.columns.count; first += GPU_WARP) {
        body column = nbody_body_at(tile.columns, first + lane);
        triple force = {};
#pragma unroll 2
        for (int turn = 0; turn < GPU_WARP; turn++) {
            strip_meet(&rows, ROWS, &column, &force, softening_squared);
            column = {gpu_shuffle(column.x, next), gpu_shuffle(column.y, next),
                      gpu_shuffle(column.z, next), gpu_shuffle(column.mass, next)};
            force = {gpu_shuffle(force.x, next), gpu_shuffle(force.y, next),
                     gpu_shuffle(force.z, next)};
        }
        add_atomically(tile.columns, first + lane, force);
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        add_atomically(tile.rows, r * GPU_WARP + lane, strip_force(&rows, r));
}

/* The bound leaves registers for two of the largest blocks. */
template <int ROWS>
static __global__ void __launch_bounds__(2 * NBODY_TEAM_THREADS) tuned_sum(nbody_sum sum)
{
    const span tiles = nbody_tiles(&sum, ROWS * GPU_WARP);
    GPU_STRIDE (number, tiles.first + gpu_thread() / GPU_WARP, tiles.first + tiles.count,
                gpu_threads() / GPU_WARP)
        sum_tile<ROWS>(nbody_tile_at(&sum, ROWS * GPU_WARP, number), sum.softening_squared);
}

GPU_KERNEL add_forces(real *to, const real *from, int64_t count)
{
    GPU_FOR_THREADS (i, 0, count)
        to[i] += from[i];
}

GPU_KERNEL step_bodies(nbody_step step)
{
    GPU_FOR_THREADS (i, 0, step.set.count)
        nbody_step_body(step, i);
}

static void run_plain(const nbody_sum *sum, const struct launch *launch)
{
    GPU_LAUNCH(plain_sum, gpu_covering(launch, sum->rows.count), *sum);
}

template <int ROWS>
static void run_rows(const nbody_sum *sum, const struct launch *launch)
{
    int warp = launch->queue->device->identity.warp_size;
    int64_t threads = nbody_tiles(sum, ROWS * warp).count * warp;
    GPU_LAUNCH(tuned_sum<ROWS>, gpu_covering(launch, threads), *sum);
}

/* More rows spread the shuffles over more pairs; fewer make more tiles, which a small sum needs. */
enum { MANY_ROWS, FEW_ROWS };
static const char *const strategies[] = {"many-rows", "few-rows", nullptr};

static void run_tuned(const nbody_sum *sum, const struct launch *launch)
{
    if (launch->strategy == FEW_ROWS)
        run_rows<STRIP_ROWS / 2>(sum, launch);
    else
        run_rows<STRIP_ROWS>(sum, launch);
}

static void run_add(real *to, const real *from, int64_t count, const struct launch *launch)
{
    GPU_LAUNCH(add_forces, gpu_covering(launch, count), to, from, count);
}

static void run_step(const nbody_step *step, const struct launch *launch)
{
    GPU_LAUNCH(step_bodies, gpu_covering(launch, step->set.count), *step);
}

static nbody_kernels kernels = {{run_plain, run_tuned}, run_add, run_step};
KERNELS_REGISTER_WITH("nbody", GPU_MODEL, &kernels, strategies, "hardware-atomics, warp-shuffle")
