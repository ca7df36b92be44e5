/* Where CUDA and HIP differ. GPU(Name) is cudaName or hipName. */
#pragma once

#ifdef __HIPCC__

#include <hip/hip_runtime.h>

#define GPU(name) hip##name
#define GPU_MODEL "hip"
#define GPU_WARP ((int)warpSize)
#define GPU_SHUFFLE(direction, value, lane) __shfl##direction(value, lane)

#define gpu_allocate_pinned(data, bytes)                                                           \
    hipHostMalloc(data, bytes, hipHostMallocPortable | hipHostMallocMapped)
#define gpu_free_pinned hipHostFree

#else

#include <cuda_runtime.h>

#define GPU(name) cuda##name
#define GPU_MODEL "cuda"
#define GPU_WARP 32
#define GPU_SHUFFLE(direction, value, lane) __shfl##direction##_sync(0xffffffffU, value, lane)

#define gpu_allocate_pinned(data, bytes)                                                           \
    cudaHostAlloc(data, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
#define gpu_free_pinned cudaFreeHost

#endif

/* GPU_WARP is for device code, and is not a constant expression under ROCm 7. This bounds it. */
constexpr int GPU_MIN_WARP = 32;

/* Every thread of the warp must make the same call. */
#define gpu_shuffle(value, lane) GPU_SHUFFLE(, value, lane)
#define gpu_shuffle_up(value, distance) GPU_SHUFFLE(_up, value, distance)
#define gpu_shuffle_down(value, distance) GPU_SHUFFLE(_down, value, distance)
#define gpu_shuffle_xor(value, mask) GPU_SHUFFLE(_xor, value, mask)

/* Each precision is compiled apart and has its own `real`, so templates must be static. */
template <typename... Parameters>
static GPU(Error_t) gpu_enqueue(void (*kernel)(Parameters...), unsigned teams, unsigned threads,
                                GPU(Stream_t) stream, Parameters... arguments)
{
#ifdef __HIPCC__
    /* ROCm 7 keeps the error of any earlier call, such as one that MPI made and dealt with. */
    (void)hipGetLastError();
    hipLaunchKernelGGL(kernel, dim3(teams), dim3(threads), 0, stream, arguments...);
    return hipGetLastError();
#else
    void *addresses[] = {&arguments..., nullptr};
    return cudaLaunchKernel(kernel, dim3(teams), dim3(threads), addresses, 0, stream);
#endif
}
