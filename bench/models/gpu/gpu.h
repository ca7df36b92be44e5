/* What a benchmark's gpu.cu includes, to be built as both CUDA and HIP. Grids and blocks have one
 * dimension, and a kernel must be right in any shape, so it strides over its work. */
#pragma once

#include "bench/models/gpu/vendor.h"
#include "bench/models/kernels.h"

/* The bound keeps a kernel's registers few enough for the largest block. */
#define GPU_KERNEL static __global__ void __launch_bounds__(MAX_TEAM_THREADS)
/* One that takes all 64 of them if it can use them, where nvcc would spill or hold loads back to
 * make room for more threads. */
#define GPU_ROOMY_KERNEL static __global__ void __launch_bounds__(MAX_TEAM_THREADS, 1)
#define GPU_INLINE static __device__ __forceinline__

GPU_INLINE int64_t gpu_thread(void)
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

GPU_INLINE int64_t gpu_threads(void)
{
    return (int64_t)gridDim.x * blockDim.x;
}

/* Shares [first, end) among the grid's threads, or its warps. To unroll such a loop the compiler
 * divides in 64 bits, which costs more than the one turn that a thread usually takes. */
#define GPU_STRIDE(i, first, end, step)                                                            \
    _Pragma("unroll 1") for (int64_t i = (first); i < (end); i += (step))
#define GPU_FOR_THREADS(i, first, end) GPU_STRIDE (i, (first) + gpu_thread(), end, gpu_threads())

/* Ends the worker if a call to the runtime failed. */
#define GPU_CHECK(call) gpu_check(call, #call)
void gpu_check(GPU(Error_t) error, const char *what);

/* Makes the queue's device this thread's current one, and gives the queue's stream. */
GPU(Stream_t) gpu_stream(struct queue *queue);

struct gpu_shape {
    struct queue *queue;
    int64_t teams;
    int threads;
};

static inline int gpu_team_threads(const struct launch *launch)
{
    return launch->threads ? launch->threads : DEFAULT_TEAM_THREADS;
}

/* The shape that was asked for. What is left open gives a thread to each of `items`. */
static inline gpu_shape gpu_covering(const struct launch *launch, int64_t items)
{
    int threads = gpu_team_threads(launch);
    int64_t most = UINT32_MAX / threads; /* HIP counts a grid's threads in 32 bits */
    int64_t teams = least(greatest(divide_up(items, threads), 1), most);
    return {launch->queue, launch->teams ? launch->teams : teams, threads};
}

/* The same, but no more blocks than fill the device once: for a kernel that ends in a reduction. */
static inline gpu_shape gpu_resident(const struct launch *launch, int64_t items)
{
    return gpu_covering(launch, least(items, resident_threads(launch)));
}

/* Queues the kernel. Put a kernel with several template arguments in parentheses. */
#define GPU_LAUNCH(kernel, ...) gpu_check(gpu_launch(kernel, __VA_ARGS__), "launching " #kernel)

template <typename... Parameters, typename... Arguments>
static GPU(Error_t)
    gpu_launch(void (*kernel)(Parameters...), gpu_shape shape, Arguments... arguments)
{
    if (shape.teams > INT32_MAX)
        return GPU(ErrorInvalidConfiguration);
    return gpu_enqueue<Parameters...>(kernel, (unsigned)shape.teams, (unsigned)shape.threads,
                                      gpu_stream(shape.queue),
                                      static_cast<Parameters>(arguments)...);
}
