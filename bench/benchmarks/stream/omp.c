#include "bench/benchmarks/stream/stream.h"
#include "bench/models/omp/offload.h"

static void UNIQUE(plain)(enum stream_kernel kernel, const struct stream_arrays *arrays,
                          const struct launch *launch)
{
    real *a = arrays->a;
    const real *b = arrays->b, *c = arrays->c;
    const real scalar = arrays->scalar;
    const int64_t n = arrays->n;
    double sum = 0;

#define PLAIN_LOOP(VALUE)                                                                          \
    OFFLOAD_LOOP(launch, n, is_device_ptr(a, b, c),                                                \
                 for (int64_t i = 0; i < n; i++) a[i] = VALUE(a[i], b[i], c[i], scalar);)

    switch (kernel) {
        STREAM_WRITING_CASES(PLAIN_LOOP);
    case STREAM_DOT:
        OFFLOAD_LOOP(launch, n, is_device_ptr(b, c) reduction(+ : sum),
                     for (int64_t i = 0; i < n; i++) sum += STREAM_DOT_TERM(b[i], c[i]););
        *arrays->sum = sum;
    }
}

#ifdef CPU_KERNELS

#include "bench/benchmarks/stream/cpu_tuned.h"
#define STRATEGIES cpu_strategies

static void UNIQUE(tuned)(enum stream_kernel kernel, const struct stream_arrays *arrays,
                          const struct launch *launch)
{
    real *a = arrays->a;
    const real *b = arrays->b, *c = arrays->c, scalar = arrays->scalar;
    const int64_t n = arrays->n;
    const struct offload_shape shape = offload_shape(launch, n);
    const int parts = shape.teams * shape.threads, strategy = launch->strategy;
    double sum = 0;
    OFFLOAD_SHAPED(shape, is_device_ptr(a, b, c) reduction(+ : sum))
    for (int part = 0; part < parts; part++)
        sum +=
            stream_part(kernel, (struct stream_arrays){a, b, c, n, scalar}, strategy, part, parts);
    *arrays->sum = sum;
}

#else

#define STRATEGIES stream_gpu_strategies

/* An item is DEPTH 16-byte packs, a row apart, so that each load of a warp is contiguous. */
typedef real pack __attribute__((vector_size(16)));
enum { PACK_REALS = 16 / sizeof(real), ROW = 64, DOT_TEAMS_PER_MULTIPROCESSOR = 8 };

#define PACK(array, item, k)                                                                       \
    ((pack *)(array) + ((item) & -ROW) * DEPTH + ((item) & (ROW - 1)) + (k) * ROW)

/* Only LLVM's back end for AMD turns a nontemporal access into a cache hint. */
#if defined(__clang__) && defined(OFFLOAD_TO_AMD)
#define TECHNIQUES "cache-hints"
#define LOAD(from) (STREAMING ? __builtin_nontemporal_load(from) : *(from))
#define STORE(to, value)                                                                           \
    (STREAMING ? __builtin_nontemporal_store(value, to) : (void)(*(to) = (value)))
#else
#define LOAD(from) (*(from))
#define STORE(to, value) (*(to) = (value))
#endif

/* The items cover whole tiles. The elements from `rest_first` on go one to an item. */
#define WRITING_LOOP(VALUE)                                                                        \
    OFFLOAD_SHAPED(shape, is_device_ptr(a, b, c))                                                  \
    for (int64_t item = 0; item < span; item++) {                                                  \
        if (item < items) {                                                                        \
            pack values[DEPTH];                                                                    \
            for (int k = 0; k < DEPTH; k++)                                                        \
                values[k] = VALUE(LOAD(PACK(a, item, k)), LOAD(PACK(b, item, k)),                  \
                                  LOAD(PACK(c, item, k)), scalar);                                 \
            for (int k = 0; k < DEPTH; k++)                                                        \
                STORE(PACK(a, item, k), values[k]);                                                \
        }                                                                                          \
        int64_t i = rest_first + item;                                                             \
        if (i < n)                                                                                 \
            a[i] = VALUE(a[i], b[i], c[i], scalar);                                                \
    }

#define DOT_LOOP                                                                                   \
    OFFLOAD_SHAPED(shape, is_device_ptr(b, c) reduction(+ : sum))                                  \
    for (int thread = 0; thread < threads; thread++) {                                             \
        double own = 0;                                                                            \
        for (int64_t item = thread; item < items; item += threads) {                               \
            pack products[DEPTH];                                                                  \
            for (int k = 0; k < DEPTH; k++)                                                        \
                products[k] = LOAD(PACK(b, item, k)) * LOAD(PACK(c, item, k));                     \
            for (int k = 0; k < DEPTH; k++)                                                        \
                for (int lane = 0; lane < PACK_REALS; lane++)                                      \
                    own += products[k][lane];                                                      \
        }                                                                                          \
        for (int64_t i = rest_first + thread; i < n; i += threads)                                 \
            own += STREAM_DOT_TERM(b[i], c[i]);                                                    \
        sum += own;                                                                                \
    }

/* For dot, a few teams whose threads sum privately keep the runtime's reduction a small cost. */
static struct offload_shape choose_shape(enum stream_kernel kernel, const struct launch *launch,
                                         int64_t items)
{
    struct offload_shape shape = offload_shape(launch, items);
    if (kernel == STREAM_DOT && !launch->teams)
        shape.teams = (int)least(shape.teams, (int64_t)DOT_TEAMS_PER_MULTIPROCESSOR *
                                                  launch->queue->device->identity.multiprocessors);
    return shape;
}

#define DEFINE_STRATEGY(name, depth, streaming)                                                    \
    static void UNIQUE(name)(enum stream_kernel kernel, const struct stream_arrays *arrays,        \
                             const struct launch *launch)                                          \
    {                                                                                              \
        enum { DEPTH = (depth), STREAMING = (streaming) };                                         \
        real *a = arrays->a;                                                                       \
        const real *b = arrays->b, *c = arrays->c, scalar = arrays->scalar;                        \
        const int64_t n = arrays->n, items = n / ((int64_t)ROW * DEPTH * PACK_REALS) * ROW;        \
        const int64_t rest_first = items * DEPTH * PACK_REALS;                                     \
        const int64_t span = greatest(items, n - rest_first);                                      \
        const struct offload_shape shape = choose_shape(kernel, launch, span);                     \
        const int threads = shape.teams * shape.threads;                                           \
        double sum = 0;                                                                            \
        switch (kernel) {                                                                          \
            STREAM_WRITING_CASES(WRITING_LOOP);                                                    \
        case STREAM_DOT:                                                                           \
            DOT_LOOP                                                                               \
            *arrays->sum = sum;                                                                    \
        }                                                                                          \
    }

DEFINE_STRATEGY(tuned_2_cached, 2, false)
DEFINE_STRATEGY(tuned_1_cached, 1, false)
DEFINE_STRATEGY(tuned_2_streaming, 2, true)
DEFINE_STRATEGY(tuned_4_streaming, 4, true)

static void UNIQUE(tuned)(enum stream_kernel kernel, const struct stream_arrays *arrays,
                          const struct launch *launch)
{
    static __typeof__(&UNIQUE(tuned))
        const strategies[] = {UNIQUE(tuned_2_cached), UNIQUE(tuned_1_cached),
                              UNIQUE(tuned_2_streaming), UNIQUE(tuned_4_streaming)};
    strategies[launch->strategy](kernel, arrays, launch);
}

#endif

#ifndef TECHNIQUES
#define TECHNIQUES NULL
#endif

static const struct stream_kernels kernels = {{UNIQUE(plain), UNIQUE(tuned)}};
KERNELS_REGISTER_WITH("stream", "omp", &kernels, STRATEGIES, TECHNIQUES)
