/* A worker's commands, which docs/workers.md specifies. */
#pragma once

#include "bench/harness/fatal.h"

#include <jansson.h>

enum outcome command_describe(void);
enum outcome command_run(json_t *request);
enum outcome command_check(json_t *request);
enum outcome command_probe_mpi(json_t *request);
