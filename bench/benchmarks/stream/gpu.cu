/* The stream kernels in CUDA and HIP. */
#include "bench/benchmarks/stream/stream.h"
#include "bench/models/gpu/pack.h"
#include "bench/models/gpu/reduce.h"

template <stream_kernel KERNEL>
GPU_INLINE void write_elements(const stream_arrays &s, int64_t first)
{
#define WRITE(VALUE)                                                                               \
    GPU_FOR_THREADS (i, first, s.n) {                                                              \
        s.a[i] = VALUE(s.a[i], s.b[i], s.c[i], s.scalar);                                          \
    }
    switch (KERNEL) {
        STREAM_WRITING_CASES(WRITE);
    case STREAM_DOT:
        break;
    }
}

template <stream_kernel KERNEL>
GPU_KERNEL plain_write(stream_arrays s)
{
    write_elements<KERNEL>(s, 0);
}

GPU_KERNEL plain_dot(stream_arrays s, gpu_reduction reduction)
{
    double sum = 0;
    for (int64_t i = gpu_thread(); i < s.n; i += gpu_threads())
        sum += STREAM_DOT_TERM(s.b[i], s.c[i]);
    gpu_reduce<gpu_sum>(sum, reduction);
}

/* A tuned block takes a tile at a time: DEPTH packs for each thread, all loaded before any is used.
 * The first `tiled` elements make whole tiles, whose loads need no guards; the rest go one by one.
 * `first` is this thread's first pack in a tile. */
#define FOR_WHOLE_TILES(first, tiled)                                                              \
    GPU_STRIDE (first, (int64_t)blockIdx.x * blockDim.x * DEPTH + threadIdx.x,                     \
                (tiled) / GPU_PACK_LANES, gpu_threads() * DEPTH)

template <stream_kernel KERNEL, int DEPTH, gpu_caching CACHING>
GPU_ROOMY_KERNEL tuned_write(stream_arrays s, int64_t tiled)
{
    FOR_WHOLE_TILES (first, tiled) {
        gpu_pack values[DEPTH];
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            int64_t i = first + k * blockDim.x;
#define LOAD(VALUE)                                                                                \
    values[k] = VALUE(gpu_load<CACHING>(s.a, i), gpu_load<CACHING>(s.b, i),                        \
                      gpu_load<CACHING>(s.c, i), s.scalar)
            switch (KERNEL) {
                STREAM_WRITING_CASES(LOAD);
            case STREAM_DOT:
                break;
            }
        }
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            gpu_store<CACHING>(s.a, first + k * blockDim.x, values[k]);
    }
    write_elements<KERNEL>(s, tiled);
}

template <int DEPTH, gpu_caching CACHING>
GPU_ROOMY_KERNEL tuned_dot(stream_arrays s, int64_t tiled, gpu_reduction reduction)
{
    double sum = 0;
    FOR_WHOLE_TILES (first, tiled) {
        gpu_pack b[DEPTH], c[DEPTH];
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            b[k] = gpu_load<CACHING>(s.b, first + k * blockDim.x);
            c[k] = gpu_load<CACHING>(s.c, first + k * blockDim.x);
        }
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            for (int lane = 0; lane < GPU_PACK_LANES; lane++)
                sum += STREAM_DOT_TERM(b[k].lane[lane], c[k].lane[lane]);
    }
    GPU_FOR_THREADS (i, tiled, s.n)
        sum += STREAM_DOT_TERM(s.b[i], s.c[i]);
    gpu_reduce<gpu_sum>(sum, reduction);
}

/* In the order of enum stream_kernel. */
#define WRITERS(kernel, ...)                                                                       \
    {kernel<STREAM_COPY, ##__VA_ARGS__>,                                                           \
     kernel<STREAM_MUL, ##__VA_ARGS__>,                                                            \
     kernel<STREAM_ADD, ##__VA_ARGS__>,                                                            \
     kernel<STREAM_TRIAD, ##__VA_ARGS__>,                                                          \
     nullptr,                                                                                      \
     kernel<STREAM_NSTREAM, ##__VA_ARGS__>}

static void run_plain(stream_kernel kernel, const stream_arrays *s, const struct launch *launch)
{
    if (kernel == STREAM_DOT) {
        gpu_shape shape = gpu_resident(launch, s->n);
        GPU_LAUNCH(plain_dot, shape, *s, gpu_reduction_to(s->sum, shape));
    } else {
        void (*const writers[])(stream_arrays) = WRITERS(plain_write);
        GPU_LAUNCH(writers[kernel], gpu_covering(launch, s->n), *s);
    }
}

template <int DEPTH, gpu_caching CACHING>
static void run_strategy(stream_kernel kernel, const stream_arrays *s, const struct launch *launch)
{
    const int per_thread = DEPTH * GPU_PACK_LANES;
    int64_t tiled = s->n - s->n % (gpu_team_threads(launch) * per_thread);
    if (kernel == STREAM_DOT) {
        gpu_shape shape = gpu_resident(launch, divide_up(s->n, per_thread));
        GPU_LAUNCH((tuned_dot<DEPTH, CACHING>), shape, *s, tiled, gpu_reduction_to(s->sum, shape));
    } else {
        void (*const writers[])(stream_arrays, int64_t) = WRITERS(tuned_write, DEPTH, CACHING);
        GPU_LAUNCH(writers[kernel], gpu_covering(launch, divide_up(s->n, per_thread)), *s, tiled);
    }
}

static void run_tuned(stream_kernel kernel, const stream_arrays *s, const struct launch *launch)
{
    static const decltype(&run_tuned) runs[] = {
        run_strategy<2, GPU_CACHED>, run_strategy<1, GPU_CACHED>, run_strategy<2, GPU_STREAMING>,
        run_strategy<4, GPU_STREAMING>};
    runs[launch->strategy](kernel, s, launch);
}

static stream_kernels kernels = {{run_plain, run_tuned}};
KERNELS_REGISTER_WITH("stream", GPU_MODEL, &kernels, stream_gpu_strategies, "cache-hints")
