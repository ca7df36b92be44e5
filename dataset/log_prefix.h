/* The prefixes that launchers, container tools and CI services put before each line of a log. */
#pragma once

#include <glib.h>

constexpr size_t LOG_PREFIX_MAX_BYTES = 1024;

/* Returns the length in bytes of all the prefixes of `line`, which may be any bytes.
 *
 * Unless it is null, `task` receives the ranks, pods and hosts that they name, which tell apart
 * programs that wrote at once. Likewise `timestamp` receives their last timestamp. */
size_t log_prefix_parse(const char *line, size_t length, GString *task, GString *timestamp);
