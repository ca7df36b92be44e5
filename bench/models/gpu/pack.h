/* Sixteen bytes of reals, which a thread moves with one instruction. */
#pragma once

#include "bench/models/gpu/gpu.h"

constexpr int GPU_PACK_LANES = 16 / sizeof(real);

struct alignas(16) gpu_pack {
    real lane[GPU_PACK_LANES];
};

/* Streaming tells the caches that the data will not be used again; it changes no result. */
enum gpu_caching { GPU_CACHED, GPU_STREAMING };

#ifdef __HIPCC__
typedef real gpu_vector __attribute__((ext_vector_type(GPU_PACK_LANES)));
#define gpu_load_streaming(from) __builtin_nontemporal_load(from)
#define gpu_store_streaming(to, value) __builtin_nontemporal_store(value, to)
#else
#if REAL_BITS == 32
typedef float4 gpu_vector;
#else
typedef double2 gpu_vector;
#endif
#define gpu_load_streaming __ldcs
#define gpu_store_streaming __stcs
#endif

/* Pack number `index` of an array in global memory that is aligned to 16 bytes. */
template <gpu_caching CACHING = GPU_CACHED>
GPU_INLINE gpu_pack gpu_load(const real *array, int64_t index)
{
    const gpu_vector *from = (const gpu_vector *)array + index;
    gpu_vector vector = CACHING == GPU_STREAMING ? gpu_load_streaming(from) : *from;
#if REAL_BITS == 32
    return {{vector.x, vector.y, vector.z, vector.w}};
#else
    return {{vector.x, vector.y}};
#endif
}

template <gpu_caching CACHING = GPU_CACHED>
GPU_INLINE void gpu_store(real *array, int64_t index, gpu_pack pack)
{
    gpu_vector *to = (gpu_vector *)array + index;
#if REAL_BITS == 32
    gpu_vector vector = {pack.lane[0], pack.lane[1], pack.lane[2], pack.lane[3]};
#else
    gpu_vector vector = {pack.lane[0], pack.lane[1]};
#endif
    if (CACHING == GPU_STREAMING)
        gpu_store_streaming(to, vector);
    else
        *to = vector;
}

GPU_INLINE gpu_pack operator+(gpu_pack left, gpu_pack right)
{
    for (int i = 0; i < GPU_PACK_LANES; i++)
        left.lane[i] += right.lane[i];
    return left;
}

GPU_INLINE gpu_pack operator*(real factor, gpu_pack pack)
{
    for (int i = 0; i < GPU_PACK_LANES; i++)
        pack.lane[i] *= factor;
    return pack;
}
