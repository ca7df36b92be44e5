// The environment variables that control the OpenMP, GPU and MPI runtimes.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// Whether `name` controls a runtime and is not a secret. Workers on every node get these.
bool runtime_env_is_forwarded(const char *name);

// Whether it can also change a result. Records hold these, and `env` can set them.
bool runtime_env_is_recorded(const char *name);

// Whether a results file may set it: it names no library, program or file.
bool runtime_env_is_replayable(const char *name);

// Whether a comma is part of this variable's value, and so does not separate values.
bool runtime_env_allows_comma(const char *name);

// Returns a record's `runtime_env`: this process's variables with `overrides` applied.
// `overrides` maps names to strings, of which an empty one unsets the variable.
json_t *runtime_env_create(json_t *overrides);

// Returns a copy of `environment` for a child process: without offbench's tokens, and without
// empty runtime variables, on which LLVM's OpenMP runtime aborts.
GStrv runtime_env_sanitize(char **environment);
