// BabelStream's CSV, also after a spreadsheet or a script has saved it with more columns.
#pragma once

#include <jansson.h>

// Returns null if `row` has another number of cells than `header`. Otherwise returns the cells that
// are not empty, as strings:
//   - BabelStream's own, under the names that babelstream_rate.h lists, with `max_seconds`,
//     `repetitions` and `is_maximum`;
//   - `settings.stated`: device, model, compiler, flags, language, threads, host and date;
//   - `settings.columns`: those that identify a repetition, such as `run`;
//   - `settings.params`: all others.
[[nodiscard]] json_t *babelstream_parse_csv_row(const char *header, const char *row);
