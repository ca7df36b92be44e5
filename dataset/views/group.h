/* What views share: reading a group of series that pool, and writing it into a row. */
#pragma once

#include "dataset/stats.h"
#include "dataset/views/engine.h"

/* With fewer rounds there is a ratio, but no interval and no verdict. */
enum { VERDICT_ROUNDS = 5 };

/* A ratio whose margin exceeds this is noisy: its interval is too wide to exclude a 10% difference.
 */
constexpr double NOISY_MARGIN = 0.05;

// clang-format off
#define PROBLEM_COLUMNS \
    {"benchmark", COLUMN_SECTION, NULL}, \
    {"benchmark_version", COLUMN_DETAIL, "version"}, \
    {"kernel", COLUMN_KEY, NULL}, \
    {"variant", COLUMN_KEY, NULL}, \
    {"precision", COLUMN_KEY, NULL}, \
    {"size", COLUMN_KEY, "size"}, \
    {"params", COLUMN_KEY, NULL}, \
    {"ranks", COLUMN_KEY, "ranks"}

#define GROUP_COLUMNS \
    {"device", COLUMN_SECTION, NULL}, \
    {"device_kind", COLUMN_DETAIL, "kind"}, \
    PROBLEM_COLUMNS, \
    {"resources", COLUMN_DETAIL, NULL}, \
    {"machine", COLUMN_DETAIL, NULL}, \
    {"split", COLUMN_KEY, NULL}, \
    {"model", COLUMN_KEY, NULL}, \
    {"compiler", COLUMN_KEY, NULL}, \
    {"backend", COLUMN_DETAIL, NULL}, \
    {"driver", COLUMN_DETAIL, NULL}, \
    {"site", COLUMN_DETAIL, NULL}, \
    {"power_limit", COLUMN_DETAIL, NULL}, \
    {"runtime_env", COLUMN_DETAIL, NULL}, \
    {"image", COLUMN_DETAIL, NULL}, \
    {"kernel_revision", COLUMN_DETAIL, "revision"}, \
    {"flags", COLUMN_DETAIL, NULL}, \
    {"run", COLUMN_DETAIL, NULL}

#define RATIO_COLUMNS \
    {"ratio", COLUMN_FIGURE, NULL}, \
    {"ratio_low", COLUMN_LOW, "95% interval"}, \
    {"ratio_high", COLUMN_HIDDEN, NULL}, \
    {"margin", COLUMN_HIDDEN, NULL}, \
    {"verdict", COLUMN_FIGURE, NULL}, \
    {"caveat", COLUMN_APPENDED, NULL}

#define QUALITY_COLUMNS \
    {"disturbed", COLUMN_NOTE, "disturbed rounds"}, \
    {"validation", COLUMN_NOTE, "validation"}

#define FAILURE_COLUMNS \
    {"failed", COLUMN_NOTE, "failed"}, \
    {"skipped", COLUMN_NOTE, "skipped"}, \
    {"reason", COLUMN_NOTE, NULL}
// clang-format on

/* The number of records with this status. */
size_t group_count(Span group, const char *status);
bool group_is_shown(Span group);

/* The first series that has figures, or NULL. */
const Series *group_measured(Span group);

/* The number of `ok` records that were disturbed. */
size_t group_count_disturbed(Span group);

/* The number of records that give a group's values: those that are `ok` and undisturbed or, if
 * there are none, those that are disturbed. */
size_t group_count_values(Span group);

typedef double Measure(const Series *series, const Point *point, const void *context);

/* The finite measures of those records, sorted. */
GArray *group_measures(Span group, Measure *measure, const void *context);

/* Their values, sorted. */
GArray *group_values(Span group);
double group_median(Span group);

/* The different known texts of a field among the series that have figures, or NULL if none. */
char *group_texts(Span group, Field field);

/* These set columns that the row has, and pass over others. */
void row_text(json_t *row, const char *column, const char *text);
void row_number(json_t *row, const char *column, double number);
void row_count(json_t *row, const char *column, size_t count);
void row_fields(json_t *row, const Series *series, FieldSet fields);

/* The half-width of an interval of logarithms, as a fraction of the ratio. */
double get_margin(Interval log_ratio);

/* Sets the ratio, its interval and its margin from logarithms, and the caveat if it is noisy. */
void row_set_ratio(json_t *row, Interval log_ratio);

/* Sets `faster` or `slower` if the whole interval lies beyond `tolerance`, and otherwise `not
 * distinguishable`, unless the interval is unknown or noisy. */
void row_set_verdict(json_t *row, Interval log_ratio, double tolerance);

/* Sets `validation` if that of any measured series is unknown. */
void row_set_validation(json_t *row, Span group);

/* Sets the sites of groups that were measured: each field if they agree, or else `spans`. */
void row_sites(json_t *row, Span group, Span other);

/* Adds a row with a group's configuration, build, sites, share of peak, quality and failures. */
json_t *row_for_group(View *view, Span group);

/* Appends to a list, or starts it. */
G_GNUC_PRINTF(3, 4) void list_append(GString *list, const char *separator, const char *format, ...);
