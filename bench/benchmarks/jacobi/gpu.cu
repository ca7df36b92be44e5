#include "bench/benchmarks/jacobi/jacobi.h"
#include "bench/models/gpu/pack.h"
#include "bench/models/gpu/reduce.h"

/* A thread to a point, striding over the rows as if they were one. */
GPU_KERNEL plain_sweep(jacobi_pass pass, gpu_reduction reduction)
{
    const int64_t row_step = gpu_threads() / pass.columns,
                  column_step = gpu_threads() % pass.columns;
    int64_t row = pass.rows.first + gpu_thread() / pass.columns,
            column = gpu_thread() % pass.columns;
    real largest = 0;
    while (row < pass.rows.first + pass.rows.count) {
        largest = jacobi_update(pass.from, pass.to, pass.pitch, row * pass.pitch + column, largest);
        column += column_step;
        row += row_step + (column >= pass.columns);
        column -= column >= pass.columns ? pass.columns : 0;
    }
    gpu_reduce<gpu_max>(largest, reduction);
}

static void run_plain(const jacobi_pass *pass, const struct launch *launch)
{
    gpu_shape shape = gpu_resident(launch, pass->rows.count * pass->columns);
    GPU_LAUNCH(plain_sweep, shape, *pass, gpu_reduction_to(pass->change, shape));
}

/* A tuned warp walks down a strip, a pack to a lane, with each sweep one row behind the one before
 * and two rows of each in registers. The outer lanes only feed their neighbours. */
SHARED_INLINE int feeding_lanes(int sweeps)
{
    return (sweeps + GPU_PACK_LANES - 1) / GPU_PACK_LANES;
}

SHARED_INLINE int strip_width(int warp_size, int sweeps)
{
    return (warp_size - 2 * feeding_lanes(sweeps)) * GPU_PACK_LANES;
}

struct stage {
    gpu_pack partial, centre;
};

/* Takes a row, and gives the row above it after one more sweep. `moving` has a bit for each point
 * of that row's pack that is inside the boundary. */
GPU_INLINE gpu_pack advance(stage &stage, const gpu_pack &below, unsigned moving)
{
    const int last = GPU_PACK_LANES - 1;
    real left = gpu_shuffle_up(below.lane[last], 1);
    real right = gpu_shuffle_down(below.lane[0], 1);
    gpu_pack swept;
#pragma unroll
    for (int k = 0; k <= last; k++) {
        real mean = JACOBI_COMPLETE(stage.partial.lane[k], below.lane[k]);
        swept.lane[k] = moving >> k & 1 ? mean : stage.centre.lane[k];
        stage.partial.lane[k] =
            JACOBI_PARTIAL(k ? below.lane[k - !!k] : left,
                           k < last ? below.lane[k + (k < last)] : right, stage.centre.lane[k]);
    }
    stage.centre = below;
    return swept;
}

template <int SWEEPS>
GPU_INLINE real sweep_strip(const jacobi_pass &pass, int height, int64_t first, int64_t corner,
                            real largest)
{
    const int lane = threadIdx.x % GPU_WARP, feeders = feeding_lanes(SWEEPS);
    const int64_t column = corner + (lane - feeders) * GPU_PACK_LANES;
    const bool writes = lane >= feeders && lane < GPU_WARP - feeders && column < pass.columns;
    unsigned inside = 0;
    for (int k = 0; k < GPU_PACK_LANES; k++)
        inside |= (unsigned)(column + k >= 0 && column + k < pass.columns) << k;
    const int rows = (int)least(height, pass.rows.first + pass.rows.count - first);
    const int top = (int)greatest(pass.top - first, -2 * SWEEPS - 1);
    const int bottom = (int)least(pass.bottom - first, rows + SWEEPS);

    /* Lanes beyond the boundary read the pack that holds it, and change nothing. */
    int64_t at = (first - SWEEPS) * pass.pitch + least(column, pass.columns & -GPU_PACK_LANES);
    gpu_pack next = gpu_load(pass.from + at, 0);
    stage stages[SWEEPS] = {};
#pragma unroll 1
    for (int newest = -SWEEPS; newest < rows + SWEEPS; newest++, at += pass.pitch) {
        gpu_pack line = next, before;
        if (newest + 1 < rows + SWEEPS)
            next = gpu_load(pass.from + at + pass.pitch, 0);
#pragma unroll
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            int row = newest - 1 - sweep;
            before = stages[sweep].centre;
            line = advance(stages[sweep], line, row > top && row < bottom ? inside : 0);
        }
        if (writes && newest >= SWEEPS) {
            gpu_store(pass.to + at - SWEEPS * pass.pitch, 0, line);
            for (int k = 0; k < GPU_PACK_LANES; k++)
                largest = jacobi_larger_change(largest, before.lane[k], line.lane[k]);
        }
    }
    return largest;
}

template <int SWEEPS, bool WANTS_CHANGE>
static __global__ void __launch_bounds__(JACOBI_MOST_THREADS)
    tuned_pass(jacobi_pass pass, int height, unsigned across, unsigned strips,
               gpu_reduction reduction)
{
    const unsigned warps = blockDim.x / GPU_WARP;
    real largest = 0;
    GPU_STRIDE (strip, (int64_t)blockIdx.x * warps + threadIdx.x / GPU_WARP, strips,
                (int64_t)gridDim.x * warps) {
        int64_t first = pass.rows.first + (int64_t)((unsigned)strip / across) * height;
        int64_t corner = (int64_t)((unsigned)strip % across) * strip_width(GPU_WARP, SWEEPS);
        largest = sweep_strip<SWEEPS>(pass, height, first, corner, largest);
    }
    if (WANTS_CHANGE)
        gpu_reduce<gpu_max>(largest, reduction);
}

template <int SWEEPS>
static void run_pass(const jacobi_pass *pass, const struct launch *launch)
{
    const int warp_size = launch->queue->device->identity.warp_size;
    const int height = jacobi_strip_height(launch->strategy);
    /* A grid with 2^32 strips would take terabytes. */
    int64_t across = divide_up(pass->columns, strip_width(warp_size, SWEEPS));
    int64_t strips = across * divide_up(pass->rows.count, height);
    gpu_shape shape = gpu_covering(launch, strips * warp_size);
    if (pass->change)
        GPU_LAUNCH((tuned_pass<SWEEPS, true>), shape, *pass, height, across, strips,
                   gpu_reduction_to(pass->change, shape));
    else
        GPU_LAUNCH((tuned_pass<SWEEPS, false>), shape, *pass, height, across, strips,
                   gpu_reduction{});
}

static void run_tuned(const jacobi_pass *pass, const struct launch *launch)
{
    (pass->sweeps == 1 ? run_pass<1> : run_pass<JACOBI_FUSED>)(pass, launch);
}

static jacobi_kernels kernels = {{run_plain, run_tuned}};
KERNELS_REGISTER_WITH("jacobi", GPU_MODEL, &kernels, jacobi_strip_strategies, "warp-shuffle")
