// Other people's programs as workers: each is described from its suite, started from its command,
// and reports through external_output.h. All else treats it as any other worker.
#pragma once

#include "bench/cli/workers.h"

// Adds one for each program of the definitions. The workers that are there name its devices.
bool external_add_workers(GPtrArray *workers, json_t *definitions, GError **error);

// Its command, with the request's values in their places.
GStrv external_command(const Worker *worker, const json_t *request);
