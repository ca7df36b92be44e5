/* What a benchmark gives the harness. NAME.c is compiled once for each precision, apart from the
 * kernels and without fast-math, and holds all that the models share, MPI included. */
#pragma once

#include "bench/harness/job.h"

enum unit {
    UNIT_GB_S,
    UNIT_GFLOP_S,
    UNIT_GIT_S,
    UNIT_GLUP_S,
    UNIT_GINTERACTIONS_S,
    UNIT_MCELLS_S,
    UNIT_US
};

struct kernel_info {
    const char *name;
    enum unit unit; /* GB/s counts bytes, GFLOP/s flops, other rates items; `us` is per item */
};

enum param_type { PARAM_CHOICE, PARAM_INTEGER, PARAM_NUMBER };

struct param {
    const char *name;
    const char *help;
    const char *fallback; /* the default, as JSON; null leaves the parameter out unless it is set */
    enum param_type type;
    double min, max;
    const char *const *choices; /* null-ended; a numeric parameter can have words too */
    /* Optional: whether this worker has the parameter (`choice` is -1), or that choice of it. */
    bool (*is_offered)(int choice);
};

/* One repetition's, over all ranks. */
struct work {
    double items, bytes, flops;
};

/* What this rank will allocate: in the job's memory kind, and on the host. */
struct footprint {
    double device_bytes, host_bytes;
};

struct benchmark {
    const char *name;
    int version;
    const char *summary;
    const char *size_meaning;
    int64_t default_size;
    const char *algorithms[VARIANTS];  /* null for a variant that the benchmark lacks */
    const struct kernel_info *kernels; /* ended by a null name */
    const struct param *params;        /* ended by a null name, or null */
    bool takes_memory_kind;            /* has the `memory` parameter */
    bool runs_no_kernels;              /* needs only the model's runtime, and has no launch shape */
    int most_team_threads;             /* on a GPU, if fewer than MAX_TEAM_THREADS */
    int min_ranks, max_ranks;          /* 0 for no limit */
    /* Requests, as JSON, that `check` runs in every variant and shape; null-ended. One that is too
     * small for many ranks says so with "max_ranks". */
    const char *const *check_cases;

    /* Allocates nothing. A request that makes no sense ends here, in fatal(). */
    struct footprint (*plan)(const struct job *job);
    /* Allocates through the job, and fills the inputs. The result is `state` below. */
    void *(*create)(struct job *job);
    /* Optional and untimed, once the launch is chosen: measures what `run` goes by. */
    void (*calibrate)(void *state, int kernel, const struct launch *launch);
    /* Untimed, once before the samples: spoils the outputs, so that stale ones cannot pass. */
    void (*poison)(void *state, int kernel);
    /* Optional and untimed, before each repetition: restores what the kernel changes. */
    void (*reset)(void *state, int kernel);
    /* One timed repetition. The clock runs until every queue of the job is idle. */
    void (*run)(void *state, int kernel, const struct launch *launch);
    /* Validates the last repetition, on every rank, and sets the job's `check_method`. `launch` is
     * the one that was timed. A check that changes the inputs restores them. */
    bool (*check)(void *state, int kernel, const struct launch *launch);
    struct work (*work)(const void *state, int kernel);
    /* Optional, on every rank: adds findings to the record's `details`. */
    void (*report)(void *state, int kernel, json_t *details);

    const char *precision, *revision; /* set on registration */
    struct benchmark *next;
};

static inline bool benchmark_takes_ranks(const struct benchmark *benchmark, int count)
{
    return count >= benchmark->min_ranks &&
           (!benchmark->max_ranks || count <= benchmark->max_ranks);
}

static inline int benchmark_most_threads(const struct benchmark *benchmark)
{
    return benchmark->most_team_threads ? benchmark->most_team_threads : MAX_TEAM_THREADS;
}

/* Keeps the first reason given for the running check, from any thread, and returns false. */
__attribute__((format(printf, 1, 2))) bool check_failed(const char *format, ...);

void benchmark_register(struct benchmark *benchmark, const char *precision);

#define BENCHMARK_REGISTER(benchmark)                                                              \
    __attribute__((constructor)) static void register_benchmark(void)                              \
    {                                                                                              \
        benchmark_register(&(benchmark), REAL_NAME);                                               \
    }
