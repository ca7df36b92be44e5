// Finds BabelStream's runs in a job's log: versions 3.4 to 5.0 and later and their ports to other
// languages, as text or CSV.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// Returns an array of runs. Each has the `line` on which it begins, and its `rows` by kernel: the
// `value` in GB/s and its `statistic`, or null for a kernel that failed before it had one.
//
// The rest is text that the log may not give: `banner`, `version`, `implementation`, `api`,
// `device`, `driver`, `memory`, `threads`, `precision`, `elements`, `array`, `total`, `size_unit`,
// `repetitions`, `date`, the `timestamp` of a log prefix, the first `failure`, and the first
// `array_failure`, which is any but that of the sum. A run from CSV has the `settings` of
// babelstream_csv.h, and `elements_resolution` if a spreadsheet rounded `elements`.
//
// `defaults`, which may be null, has `elements` and `precision` for a run that states none. A row
// or a run that cannot be read is left out, and `problems` gains a message.
[[nodiscard]] json_t *babelstream_read(const char *text, size_t length, const char *name,
                                       const json_t *defaults, GPtrArray *problems);
