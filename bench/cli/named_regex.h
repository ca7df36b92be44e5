// Case-insensitive regular expressions that are compiled at first use. Not thread-safe.
#pragma once

#include <glib.h>
#include <jansson.h>

// Declare one `static`, with only `pattern` set. A group's name may repeat between alternatives.
typedef struct {
    const char *pattern;
    GRegex *compiled;
    GHashTable *group_names;
} NamedRegex;

GRegex *named_regex_compile(NamedRegex *regex);

// In these functions, `text` is valid UTF-8.
[[nodiscard]] bool named_regex_matches(NamedRegex *regex, const char *text);

// Returns the named groups that are not blank, as an object of stripped strings. Null if `text`
// does not match.
[[nodiscard]] json_t *named_regex_capture(NamedRegex *regex, const char *text);

// Returns a copy of `text` without any match.
[[nodiscard]] char *named_regex_remove(NamedRegex *regex, const char *text);
