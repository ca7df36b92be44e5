// What the parts of `offbench gpu-check` share. See docs/gpu-check.md.
#pragma once

#include "bench/cli/matrix.h"
#include "bench/cli/results.h"

// Elements of each array of `stream` and the vendor's primitives: 1 GiB in f64, past every cache.
#define GPU_CHECK_STREAM_SIZE 134217728

typedef struct {
    Settings *settings; // model, compiler, target and device
    GStrv benchmarks;   // empty for all
    GStrv sanitizer;    // the command prefix of each check, or null
    double limit_seconds, start_seconds;

    GPtrArray *workers; // all that are installed
    GArray *placements; // of those under test
    json_t *run_stamp;
    Results *results;
    json_t *entries; // the lines of the output file that are not records
} GpuCheck;

// Checks the placed workers and, unless under a sanitizer, times them and the vendor's primitives.
// A worker's failure is an entry, and never an error.
bool gpu_check_run_steps(GpuCheck *check, GError **error);

// Appends `fields` to the output file and to `entries`, as an entry of `kind`.
void gpu_check_add_entry(GpuCheck *check, const char *kind, json_t *fields);

// Returns the entries of `kind`, as a new array.
json_t *gpu_check_get_entries(const GpuCheck *check, const char *kind);

// Adds a `ratio` entry for each timed kernel that a vendor's primitive corresponds to.
void gpu_check_add_ratios(GpuCheck *check);

// Prints the comparison, the ratios to the vendor's primitives, and each worker's totals.
bool gpu_check_print_report(const GpuCheck *check, GError **error);
