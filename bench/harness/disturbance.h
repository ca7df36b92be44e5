/* Evidence that something other than the kernel slowed its samples. */
#pragma once

#include "bench/harness/sampling.h"
#include "bench/models/host/limits.h"

#include <jansson.h>

enum { MAX_WATCHED_THREADS = 2048 };

/* The operating system's counters at the start or the end of sampling. */
struct cpu_counters {
    double wall_seconds, process_cpu_seconds, throttled_seconds;
    struct machine_ticks ticks;
    int thread_count;
    struct thread_delay threads[MAX_WATCHED_THREADS];
};

struct disturbance {
    double
        lost_cpu_share; /* of the sampling's wall time; NaN where the system does not report it */
    bool cpu_contention, cpu_quota, gpu_throttling, gpu_shared;
};

/* Reads the counters of every thread if `all_threads`, and otherwise of the main thread alone. */
void disturbance_read_counters(struct cpu_counters *counters, bool all_threads);

/* Sets the CPU fields for the interval from `start` to `end`, in which `worker_threads` threads did
 * timed work. A job that is `oversubscribed` competes with itself, so its run-queue delay is not
 * evidence. */
struct disturbance disturbance_assess_cpu(const struct cpu_counters *start,
                                          const struct cpu_counters *end,
                                          const struct sampling *sampling, int worker_threads,
                                          bool oversubscribed);

/* Collective: sets `disturbed`, `lost_cpu_share` and `env.cpu_throttled` in `fields` from the worst
 * rank's values. `fields` must have an `env`. */
void disturbance_describe(struct disturbance disturbance, json_t *fields);
