// Classifies one line of a BabelStream log, whatever came before it.
#pragma once

#include <jansson.h>

// Returns `line`, which may be any bytes, as UTF-8 without colours and control characters.
[[nodiscard]] char *babelstream_clean_line(const char *line, size_t length);

// Returns an object of strings, named as the groups of the patterns in babelstream_line.c are, or
// null for other output. `line` is clean and has no log prefix.
[[nodiscard]] json_t *babelstream_parse_line(const char *line);
