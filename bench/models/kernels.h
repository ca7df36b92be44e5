/* What a benchmark's file for one model includes. Such a file is compiled once for each precision,
 * and for a CPU once for each instruction set; every copy registers its own table. */
#pragma once

#include "bench/models/model.h"
#include "bench/models/real.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function that host and device code share. */
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SHARED_INLINE static inline __host__ __device__
#elif defined(_OPENACC)
#define SHARED_INLINE _Pragma("acc routine seq") static inline
#else
#define SHARED_INLINE static inline
#endif

/* One that is a parallel loop's body, and keeps arrays in registers. GCC 12 crashes on those within
 * an offloaded `simd` loop, so there it is called, in a copy for each constant argument. */
#if defined(OFFLOAD_BY_GCC) && defined(_OPENMP)
#define SHARED_LOOP_BODY static __attribute__((noinline))
#else
#define SHARED_LOOP_BODY SHARED_INLINE __attribute__((always_inline))
#endif

/* Unrolls the whole of the loop that follows, once inlining has made its count a constant. */
#if defined(__CUDACC__) || defined(__clang__)
#define SHARED_UNROLLED _Pragma("unroll")
#else
#define SHARED_UNROLLED _Pragma("GCC unroll 256")
#endif

enum { DEFAULT_TEAM_THREADS = 256, MAX_TEAM_THREADS = 1024 };

/* Where and how a kernel runs. It must give the right answer in any shape. */
struct launch {
    struct queue *queue;
    int64_t teams; /* blocks; 0 leaves it to the kernel, which usually covers the work */
    int threads;   /* in a team, a multiple of a GPU's warp size; 0 leaves it to the kernel */
    int strategy;  /* an index into the kernel set's strategies */
};

/* As many as fill a GPU once. */
static inline int64_t resident_threads(const struct launch *launch)
{
    const int64_t threads_per_multiprocessor = 2048;
    return launch->queue->device->identity.multiprocessors * threads_per_multiprocessor;
}

struct kernel_set {
    const char *benchmark;
    const char *model;
    const char *precision;
    const char *isa; /* empty for a GPU */
    const char *fp_policy;
    const void *table; /* of the type that the benchmark's header declares */
    /* Ways of doing the tuned algorithm that the search chooses between; null-ended, or null. */
    const char *const *strategies;
    /* What `tuned` uses that some models cannot express, such as "warp-shuffle"; or null. */
    const char *techniques;
    struct kernel_set *next;
};

void kernels_register(struct kernel_set *set);

#ifndef KERNEL_ISA
#define KERNEL_ISA ""
#define KERNEL_ISA_FLAGS ""
#endif

#ifdef __FAST_MATH__
#define KERNEL_FP_POLICY "fast-math"
#else
#define KERNEL_FP_POLICY "ieee+fma"
#endif

/* Ends a model's file. `strategies` may be NULL. */
#define KERNELS_REGISTER(benchmark, model, table, strategies)                                      \
    KERNELS_REGISTER_WITH(benchmark, model, table, strategies, NULL)
#define KERNELS_REGISTER_WITH(benchmark, model, table, strategies, techniques)                     \
    __attribute__((constructor)) static void register_kernels(void)                                \
    {                                                                                              \
        static struct kernel_set set = {                                                           \
            benchmark, model,      REAL_NAME,  KERNEL_ISA, KERNEL_FP_POLICY,                       \
            table,     strategies, techniques, NULL};                                              \
        kernels_register(&set);                                                                    \
    }

/* The part of `total` things that belongs to one of `parts`; sizes differ by at most one. */
struct span {
    int64_t first, count;
};

SHARED_INLINE struct span span_of(int64_t total, int64_t part, int64_t parts)
{
    int64_t base = total / parts, extra = total % parts;
    struct span span = {part * base + (part < extra ? part : extra), base + (part < extra)};
    return span;
}

SHARED_INLINE int64_t divide_up(int64_t total, int64_t each)
{
    return (total + each - 1) / each;
}

SHARED_INLINE int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

SHARED_INLINE int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#ifdef __cplusplus
}
#endif
