// Reads the `external` section of a suite. See docs/importing.md.
#pragma once

#include "bench/cli/pair.h"

#include <jansson.h>

// Returns the definitions by name, each with the keys that the suite gave it, and its `origin`.
json_t *definition_read_all(const Pair *pair, GError **error);

// A pattern of a definition, in which ^ and $ match at each line.
GRegex *definition_compile(const char *pattern, GError **error);

// Replaces {size}, {device}, {ranks} and each parameter in a word of a command or in a pattern with
// its value in `request`. In a pattern, the value matches literally.
[[nodiscard]] char *definition_expand(const char *template, const json_t *request, bool is_pattern);
