#include "bench/cli/babelstream_rate.h"

#include "bench/cli/fields.h"
#include "bench/cli/printed_number.h"

#include <math.h>
#include <string.h>

// The relative difference allowed between a rate and bytes over time, beyond their rounding.
constexpr double RATE_TOLERANCE = 0.01;
// A rate with a larger relative resolution is replaced by bytes over time, if that is more precise.
constexpr double COARSE_RESOLUTION = 1e-3;

const char *const babelstream_kernels[] = {"copy", "mul",     "add",  "triad",
                                           "dot",  "nstream", nullptr};
static const int arrays_per_kernel[] = {2, 2, 3, 3, 2, 4};

// One interpretation of a row: its numbers under one decimal mark, and one element size. A number
// that the row lacks has a resolution of 0.
typedef struct {
    PrintedNumber rate, seconds, elements, size_column, repetitions;
    int element_bytes;
    double gbs;
    bool corrected;
} Reading;

double babelstream_get_unit_bytes(const char *unit)
{
    const char *prefixes = "kmgt";
    return pow(g_ascii_tolower(unit[1]) == 'i' ? 1024 : 1000,
               (double)(strchr(prefixes, g_ascii_tolower(*unit)) - prefixes + 1));
}

Range babelstream_get_size_range(const char *size, const char *unit)
{
    g_autofree char *with_point = g_strdelimit(g_strdup(size), ",", '.');
    double value = g_ascii_strtod(with_point, nullptr);
    double unit_bytes = babelstream_get_unit_bytes(unit);
    return (Range){(value - 0.05) * unit_bytes, (value + 0.05) * unit_bytes};
}

int babelstream_get_element_bytes(const char *precision)
{
    g_autofree char *name = g_ascii_strdown(precision, -1);
    if (g_strv_contains((const char *[]){"float", "real32", "f32", nullptr}, name))
        return 4;
    return g_strv_contains((const char *[]){"double", "real64", "f64", nullptr}, name) ? 8 : 0;
}

static bool is_total_time(const json_t *row)
{
    return !value_string(row, "seconds") && value_string(row, "repetitions");
}

static bool parse_numbers(const json_t *row, char decimal_mark, Reading *reading)
{
    bool is_total = is_total_time(row);
    const struct {
        const char *text;
        PrintedNumber *number;
    } cells[] = {
        {field_text(row, "rate"), &reading->rate},
        {value_string(row, is_total ? "runtime" : "seconds"), &reading->seconds},
        {value_string(row, "elements"), &reading->elements},
        {value_string(row, "sizeof"), &reading->size_column},
        {is_total ? value_string(row, "repetitions") : "1", &reading->repetitions},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        if (cells[i].text && !printed_number_parse(cells[i].text, decimal_mark, cells[i].number))
            return false;
    double elements = reading->elements.value;
    return !reading->elements.resolution ||
           (elements >= 1 && elements < 0x1p53 && elements == floor(elements));
}

static int get_array_count(const json_t *row)
{
    size_t index = 0;
    while (strcmp(babelstream_kernels[index], field_text(row, "kernel")) != 0)
        index++;
    return arrays_per_kernel[index];
}

// The Java and Scala ports count bytes in a signed 32-bit integer.
static double wrap_to_int32(double bytes)
{
    return fmod(bytes + 0x1p31, 0x1p32) - 0x1p31;
}

// In the ports, the `sizeof` column has the bytes that the kernel moves.
static bool fits_element_size(const json_t *row, const Reading *reading)
{
    if (!reading->size_column.resolution) {
        int stated = babelstream_get_element_bytes(field_text(row, "precision"));
        return !stated || stated == reading->element_bytes;
    }
    double column = reading->size_column.value;
    double bytes = reading->elements.value * reading->element_bytes * get_array_count(row);
    return column == reading->element_bytes || column == wrap_to_int32(bytes) ||
           fabs(column - bytes) <= bytes * RATE_TOLERANCE;
}

// The bytes that the kernel moved within the row's time.
static Range get_byte_range(const json_t *row, const Reading *reading)
{
    Range array = {0, INFINITY};
    if (reading->elements.resolution) {
        double margin = floor(reading->elements.resolution / 2);
        array = (Range){(reading->elements.value - margin) * reading->element_bytes,
                        (reading->elements.value + margin) * reading->element_bytes};
    } else if (value_string(row, "array")) {
        array = babelstream_get_size_range(field_text(row, "array"), field_text(row, "size_unit"));
    }
    double factor = get_array_count(row) * reading->repetitions.value;
    return (Range){fmax(array.low, 0) * factor, array.high * factor};
}

// In bytes per second.
static Range get_rate_range(Range bytes, PrintedNumber seconds)
{
    if (!seconds.resolution)
        return (Range){0, INFINITY};
    double shortest = seconds.value - seconds.resolution / 2;
    return (Range){bytes.low / (seconds.value + seconds.resolution / 2),
                   shortest > 0 ? bytes.high / shortest : INFINITY};
}

// The margin is a whole last digit, because Fortran truncates.
static bool is_rate_within(PrintedNumber rate, double unit_bytes, Range expected)
{
    return (rate.value + rate.resolution) * unit_bytes >= expected.low * (1 - RATE_TOLERANCE) &&
           (rate.value - rate.resolution) * unit_bytes <= expected.high * (1 + RATE_TOLERANCE);
}

// In GB/s, with the digits that the range determines.
static double get_range_midpoint(Range rate)
{
    double digit_count = 1 - floor(log10((rate.high - rate.low) / rate.low));
    return round_to_digits((rate.low + rate.high) / 2e9, (int)fmin(fmax(digit_count, 2), 15));
}

static double choose_value(const Reading *reading, double unit_bytes, Range expected)
{
    double printed = reading->rate.value * unit_bytes;
    double resolution = reading->rate.resolution * unit_bytes;
    bool is_imprecise = (reading->corrected || resolution > printed * COARSE_RESOLUTION) &&
                        resolution > 10 * (expected.high - expected.low) &&
                        (printed < expected.low || printed > expected.high);
    return is_imprecise ? get_range_midpoint(expected) : reading->rate.value / (1e9 / unit_bytes);
}

// Sets `gbs`, or leaves it at 0 if no known fault of a port explains the rate. Fortran's CSV with
// --gigs labels GB/s as MB/s; the triad-only mode of Julia, Java and Scala does the reverse.
static void resolve_rate(const json_t *row, Reading *reading)
{
    const char *unit = field_text(row, "unit");
    double base = g_ascii_tolower(unit[1]) == 'i' ? 1024 : 1000;
    double labelled = babelstream_get_unit_bytes(unit);
    const double units[] = {labelled, labelled * base, labelled / base};
    Range bytes = get_byte_range(row, reading);
    Range expected = get_rate_range(bytes, reading->seconds);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        reading->corrected = i > 0;
        if (is_rate_within(reading->rate, units[i], expected)) {
            reading->gbs = choose_value(reading, units[i], expected);
            return;
        }
    }
    if (bytes.low != bytes.high || bytes.low < 0x1p31 || expected.high > expected.low * 1.1)
        return;
    double wrapped = wrap_to_int32(bytes.low);
    PrintedNumber magnitude = {reading->rate.value * copysign(1, wrapped),
                               reading->rate.resolution};
    Range overflowed = get_rate_range((Range){fabs(wrapped), fabs(wrapped)}, reading->seconds);
    if (is_rate_within(magnitude, labelled, overflowed) ||
        is_rate_within(magnitude, labelled / base, overflowed))
        reading->gbs = get_range_midpoint(expected);
}

// Appends the consistent readings. Returns why there may be none.
static const char *find_readings(const json_t *row, GArray *readings)
{
    static const char *const causes[] = {
        "or another cell of the row is not a number",
        "has a sizeof that is neither 4, 8 nor the bytes that the kernel moves",
        "is no number above 0 that equals the row's bytes over its time",
    };
    size_t stage = 0;
    const char *marks = value_string(row, "decimal_marks");
    for (const char *mark = marks ? marks : ".,"; *mark; mark++) {
        Reading parsed = {};
        if (!parse_numbers(row, *mark, &parsed))
            continue;
        stage = MAX(stage, 1);
        for (parsed.element_bytes = 4; parsed.element_bytes <= 8; parsed.element_bytes += 4) {
            Reading reading = parsed;
            if (!fits_element_size(row, &reading))
                continue;
            stage = 2;
            resolve_rate(row, &reading);
            if (reading.gbs >= 1e-9 && reading.gbs <= 1e15)
                g_array_append_val(readings, reading);
        }
    }
    return causes[stage];
}

static int compare_by_correction(const void *first, const void *second)
{
    return ((const Reading *)first)->corrected - ((const Reading *)second)->corrected;
}

json_t *babelstream_read_rate(const json_t *row, GError **error)
{
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    const char *cause = find_readings(row, readings);
    if (!readings->len) {
        cli_fail(error, CLI_USAGE, "the rate '%.40s' %s", field_text(row, "rate"), cause);
        return nullptr;
    }
    g_array_sort(readings, compare_by_correction);
    const Reading *best = &g_array_index(readings, Reading, 0);
    const char *precision = best->element_bytes == 4 ? "float" : "double";
    for (const Reading *other = best + 1;
         other < best + readings->len && other->corrected == best->corrected; other++) {
        if (other->gbs != best->gbs || other->elements.value != best->elements.value) {
            cli_fail(error, CLI_USAGE,
                     "the rate '%.40s' is ambiguous between %g and %g GB/s; keep the min_runtime "
                     "column, or remove thousands separators and write a decimal point",
                     field_text(row, "rate"), best->gbs, other->gbs);
            return nullptr;
        }
        if (other->element_bytes != best->element_bytes)
            precision = nullptr;
    }
    json_t *result = json_pack("{sf ss* sb}", "value", best->gbs, "precision", precision,
                               "corrected", best->corrected);
    if (best->elements.resolution)
        json_object_update_new(
            result, json_pack("{sI sf}", "elements", (json_int_t)best->elements.value,
                              "elements_resolution", fmax(best->elements.resolution, 1)));
    return result;
}
