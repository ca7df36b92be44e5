// Runs a worker's `check` command and reads its results from a channel. See docs/workers.md.
#pragma once

#include "bench/cli/process.h"
#include "bench/cli/workers.h"

// Checks the kernels that `request` selects. `wrapper` is a command prefix, or null. Returns:
//   status          "ok", "failed" or "skipped"; "ok" needs exit code 0 and a passed kernel
//   reason          unless "ok"
//   stdout, stderr  the end of each, unless the exit code was 0
//   passed, failed  the numbers of kernels checked
//   failures        the first failed kernels, each with its case
// Returns null only if no process or channel could be created.
json_t *worker_check_run(const Worker *worker, const json_t *request, char **wrapper,
                         double timeout_seconds, GError **error);

// Runs `command` with a channel's path appended, and sets `process` to the ended process. Returns
// the channel's lines as an array, with null for each line that is not a JSON object.
json_t *worker_run_with_channel(char **command, double timeout_seconds, Process **process,
                                GError **error);

// Returns the `status`, `reason`, `stdout` and `stderr` of an ended process, by its exit status.
json_t *worker_describe_exit(const Process *process);
