// Reads the bandwidth in one row of BabelStream's, and checks it against the row's size and time.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// In BabelStream's order, then null.
extern const char *const babelstream_kernels[];

// The bytes in "MB", "GiB" and the like.
double babelstream_get_unit_bytes(const char *unit);

// The interval of bytes that rounds to `size`, which has one decimal digit, in `unit`.
typedef struct {
    double low, high;
} Range;
Range babelstream_get_size_range(const char *size, const char *unit);

// `row` has strings as the log printed them: `kernel` in lower case, `rate` and its `unit`. It may
// have `seconds`, or the `runtime` of all `repetitions`; `elements`, or `array` and `size_unit`;
// `precision` or `sizeof`; and `decimal_marks`, to allow only "." of ".,".
//
// The result has `value`, in GB/s. It has `precision`, "float" or "double", and the `elements` with
// their `elements_resolution`, if the row determines them, and `corrected` if the printed rate or
// its unit was wrong. Fails if the numbers are unreadable, ambiguous or contradict each other.
[[nodiscard]] json_t *babelstream_read_rate(const json_t *row, GError **error);

// 4 or 8 for a name of a precision, and otherwise 0.
int babelstream_get_element_bytes(const char *precision);
