/* What every benchmark's omp.c shares. */
#pragma once

#include "bench/models/kernels.h"

#include <omp.h>

#ifdef UNIFIED_SHARED_MEMORY
#pragma omp requires unified_shared_memory
#endif

/* Where a benchmark has tuned code for each kind of device, tests run the GPU's on a CPU too. */
#if defined(OFFLOAD_TO_CPU) && !defined(GPU_KERNELS_ON_CPU)
#define CPU_KERNELS
#endif

#ifndef KERNEL_SUFFIX
#define KERNEL_SUFFIX
#endif

/* A target region is named after its file, function and line, so the copies of omp.c for each
 * precision and instruction set need function names of their own: `static void UNIQUE(name)()`. */
#define UNIQUE(name) JOIN_EXPANDED(name, KERNEL_SUFFIX)
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define JOIN(a, b) a##b
#define PRAGMA_EXPANDED(...) PRAGMA(__VA_ARGS__)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

/* GCC maps threads to warps, and needs `simd` to use their lanes; a CPU needs it for its vectors.
 * Other compilers do best on a GPU without it. */
#if defined(OFFLOAD_TO_CPU) || !(defined(__clang__) || defined(__NVCOMPILER))
#define OFFLOAD_SIMD simd
#else
#define OFFLOAD_SIMD
#endif

/* Standard OpenMP cannot ask for managed memory, nor portably for memory that a driver has pinned.
 */
#if defined(__clang__) && !defined(__cray__) && !defined(OFFLOAD_TO_CPU)
#define HAS_LLVM_ALLOCATORS 1
#endif

/* To GCC a warp is one thread, whose lanes are `simd`'s. A shape counts lanes, as CUDA does. */
#if defined(OFFLOAD_BY_GCC) && defined(OFFLOAD_TO_AMD)
#define OFFLOAD_THREADS(lanes) ((lanes) / 64)
#elif defined(OFFLOAD_BY_GCC)
#define OFFLOAD_THREADS(lanes) ((lanes) / 32)
#else
#define OFFLOAD_THREADS(lanes) (lanes)
#endif

/* Gives the runtime probe.c's function, which tells whether a region falls back to the host. */
void offload_register_probe(bool (*probe)(int device));

struct offload_shape {
    int device, teams, threads;
};

/* The launch's shape, with what it leaves open filled in: on a GPU, a thread for each of `items`,
 * and on a CPU, one team of all the worker's threads. */
static inline struct offload_shape offload_shape(const struct launch *launch, int64_t items)
{
    int device = launch->queue->device->index;
#ifdef OFFLOAD_TO_CPU
    (void)items;
    int threads = launch->threads ? launch->threads : omp_get_max_threads();
    int teams = (int)least(greatest(1, launch->teams), threads);
    return (struct offload_shape){device, teams, threads / teams};
#else
    int threads = launch->threads ? launch->threads : DEFAULT_TEAM_THREADS;
#ifdef OFFLOAD_BY_GCC /* whose surplus teams take turns, each starting a parallel region anew */
    items = least(items, resident_threads(launch));
#endif
    int64_t teams = launch->teams ? launch->teams : greatest(1, divide_up(items, threads));
    return (struct offload_shape){device, (int)least(teams, INT32_MAX / threads), threads};
#endif
}

#define OFFLOAD_DIRECTIVE target teams distribute parallel for OFFLOAD_SIMD

/* The combined construct, in a given shape, on the loop that follows. */
#define OFFLOAD_SHAPED(shape, ...)                                                                 \
    PRAGMA_EXPANDED(omp OFFLOAD_DIRECTIVE device((shape).device) num_teams((shape).teams)          \
                        thread_limit(OFFLOAD_THREADS((shape).threads)) __VA_ARGS__)

/* The same, for a kernel that needs many registers: a constant limit lets the compiler use them. */
#define OFFLOAD_BOUNDED(shape, most_threads, ...)                                                  \
    PRAGMA_EXPANDED(omp OFFLOAD_DIRECTIVE device((shape).device) num_teams((shape).teams)          \
                        thread_limit(OFFLOAD_THREADS(most_threads))                                \
                            num_threads(OFFLOAD_THREADS((shape).threads)) __VA_ARGS__)

/* The combined construct on a loop over `items`, as a textbook has it. On a GPU, unless the user
 * asked for a shape, the choice is the compiler's, and part of what is measured. On a CPU the
 * runtime would take every hardware thread, however many the worker has. */
#ifdef OFFLOAD_TO_CPU
#define OFFLOAD_LOOP(launch, items, clauses, ...)                                                  \
    do {                                                                                           \
        struct offload_shape shape_ = offload_shape(launch, items);                                \
        OFFLOAD_SHAPED(shape_, clauses)                                                            \
        __VA_ARGS__                                                                                \
    } while (0)
#else
#define OFFLOAD_LOOP(launch, items, clauses, ...)                                                  \
    do {                                                                                           \
        struct offload_shape shape_ = offload_shape(launch, items);                                \
        if ((launch)->teams || (launch)->threads) {                                                \
            OFFLOAD_SHAPED(shape_, clauses)                                                        \
            __VA_ARGS__                                                                            \
        } else {                                                                                   \
            PRAGMA_EXPANDED(omp OFFLOAD_DIRECTIVE device(shape_.device) clauses)                   \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } while (0)
#endif
