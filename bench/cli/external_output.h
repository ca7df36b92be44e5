// Reads the output of an external program through the patterns of its definition.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// In both functions, `request` has the values of the patterns' placeholders, and `output` is UTF-8.

// Returns null if `output` proves success, and otherwise a predicate, such as "printed 'WRONG'".
[[nodiscard]] char *external_check_output(const json_t *definition, const json_t *request,
                                          const char *output);

// Returns a kernel's result, as a worker would report it.
[[nodiscard]] json_t *external_read_result(const json_t *definition, const json_t *request,
                                           const char *kernel, const char *output);
