#include "bench/models/omp/offload.h"

#ifdef CPU_KERNELS

#define NBODY_SIMD
#include "bench/benchmarks/nbody/host_pairs.h"
#include "bench/benchmarks/nbody/scalars.h"
#define STRATEGIES cpu_strategies

static void UNIQUE(tuned)(const struct nbody_sum *sum, const struct launch *launch)
{
    UNPACK_SUM(sum);
    const struct offload_shape shape = offload_shape(launch, row_count);
    const int strategy = launch->strategy, threads = shape.teams * shape.threads;
    PRAGMA_EXPANDED(omp target device(shape.device) SUM_POINTERS)
    sum_pairs_on_threads(PACKED_SUM, strategy, threads);
}

#else

#include "bench/benchmarks/nbody/omp_pairs.h"
#define STRATEGIES gpu_strategies

static void UNIQUE(tuned)(const struct nbody_sum *sum, const struct launch *launch)
{
    (launch->strategy == TEAM_MEMORY ? UNIQUE(sum_in_teams) : UNIQUE(sum_in_strips))(sum, launch);
}

#endif

static void UNIQUE(plain)(const struct nbody_sum *sum, const struct launch *launch)
{
    const struct body *rows = sum->rows.bodies, *columns = sum->columns.bodies;
    struct triple *forces = sum->rows.forces;
    const int64_t row_count = sum->rows.count, column_count = sum->columns.count;
    const real softening_squared = sum->softening_squared;
    OFFLOAD_LOOP(launch, row_count, is_device_ptr(rows, columns, forces),
                 for (int64_t i = 0; i < row_count; i++) forces[i] =
                     nbody_force_on(&rows[i], columns, column_count, softening_squared););
}

static void UNIQUE(add)(real *to, const real *from, int64_t count, const struct launch *launch)
{
    OFFLOAD_LOOP(launch, count, is_device_ptr(to, from),
                 for (int64_t i = 0; i < count; i++) to[i] += from[i];);
}

static void UNIQUE(advance)(const struct nbody_step *step, const struct launch *launch)
{
    UNPACK_STEP(step);
    OFFLOAD_LOOP(launch, count,
                 is_device_ptr(bodies, forces, velocities, new_bodies, new_velocities),
                 for (int64_t i = 0; i < count; i++) nbody_step_body(PACKED_STEP, i););
}

/* GCC, and on AMD clang 19, add floating-point values atomically in a compare-and-swap loop. */
#if defined(__clang__) &&                                                                          \
    (defined(OFFLOAD_TO_NVIDIA) || (defined(OFFLOAD_TO_AMD) && __clang_major__ >= 21))
#define TECHNIQUES "hardware-atomics"
#else
#define TECHNIQUES NULL
#endif

static const struct nbody_kernels kernels = {
    {UNIQUE(plain), UNIQUE(tuned)}, UNIQUE(add), UNIQUE(advance)};
KERNELS_REGISTER_WITH("nbody", "omp", &kernels, STRATEGIES, TECHNIQUES)
