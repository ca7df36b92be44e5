// The workers beside this program, and what they say of themselves. See docs/workers.md.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// Seconds for a worker to describe itself. A cold driver with eight GPUs takes tens.
enum { WORKERS_DESCRIBE_LIMIT = 60 };

typedef struct {
    char *path;
    char *name; // MODEL-COMPILER-TARGET
    char *model, *compiler, *target;
    json_t *description; // null if it did not answer
    char *unavailable;   // why it cannot run here, or null
    json_t *external;    // what its suite says of it, if it is someone else's program
} Worker;

// Asks them all at once, and returns them in the order of their names. Fails only if there are
// none. `limit` is the timeout in seconds, clamped between 5 and WORKERS_DESCRIBE_LIMIT.
GPtrArray *workers_find(double limit, GError **error);

// The programs of an external benchmark, or, for any other name, offbench's own workers.
GPtrArray *workers_for(const GPtrArray *workers, const char *benchmark);

// Its description of a benchmark, or null.
json_t *worker_benchmark(const Worker *worker, const char *name);

// Every worker's description of a benchmark.
GPtrArray *workers_offers(const GPtrArray *workers, const char *benchmark);

// The devices of a target, as users number them: runtimes can order or hide them differently.
json_t *workers_devices(const GPtrArray *workers, const char *target);

// The worker's own entry for one of those, or null if it does not see it.
json_t *worker_device(const Worker *worker, const json_t *device);

bool worker_on_cpu(const Worker *worker);

// Returns "cuda" for "nvidia", "hip" for "amd", and otherwise "host".
const char *target_get_native_model(const char *target);

// A line for each distinct reason why some cannot run: "\n  names: reason".
char *workers_explain(const GPtrArray *workers);
