#include "dataset/views/group.h"

#include <math.h>
#include <string.h>

#include "dataset/views/peak.h"

size_t group_count(Span group, const char *status)
{
    size_t count = 0;
    for (size_t i = 0; i < group.count; i++) {
        if (series_is(group.series[i], FIELD_STATUS, status))
            count += group.series[i]->points->len;
    }
    return count;
}

bool group_is_shown(Span group)
{
    for (size_t i = 0; i < group.count; i++) {
        if (group.series[i]->shown)
            return true;
    }
    return false;
}

static const Series *first_with_status(Span group, const char *status)
{
    for (size_t i = 0; i < group.count; i++) {
        if (series_is(group.series[i], FIELD_STATUS, status))
            return group.series[i];
    }
    return NULL;
}

const Series *group_measured(Span group)
{
    return first_with_status(group, "ok");
}

size_t group_count_disturbed(Span group)
{
    size_t count = 0;
    for (size_t i = 0; i < group.count; i++) {
        const GArray *points = group.series[i]->points;
        if (!series_is(group.series[i], FIELD_STATUS, "ok"))
            continue;
        for (guint j = 0; j < points->len; j++)
            count += g_array_index(points, Point, j).disturbed;
    }
    return count;
}

size_t group_count_values(Span group)
{
    size_t measured_count = group_count(group, "ok");
    size_t undisturbed_count = measured_count - group_count_disturbed(group);
    return undisturbed_count ? undisturbed_count : measured_count;
}

GArray *group_measures(Span group, Measure *measure, const void *context)
{
    bool all_disturbed = group_count_disturbed(group) == group_count(group, "ok");
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        if (!series_is(series, FIELD_STATUS, "ok"))
            continue;
        for (guint j = 0; j < series->points->len; j++) {
            const Point *point = &g_array_index(series->points, Point, j);
            double number = measure(series, point, context);
            if (isfinite(number) && (all_disturbed || !point->disturbed))
                g_array_append_val(numbers, number);
        }
    }
    stats_sort(numbers);
    return numbers;
}

static double get_value([[maybe_unused]] const Series *series, const Point *point,
                        [[maybe_unused]] const void *context)
{
    return point->value;
}

GArray *group_values(Span group)
{
    return group_measures(group, get_value, nullptr);
}

double group_median(Span group)
{
    g_autoptr(GArray) values = group_values(group);
    return stats_quantile(values, 0.5);
}

static void collect_texts(Span group, Field field, GPtrArray *texts)
{
    for (size_t i = 0; i < group.count; i++) {
        const char *text = group.series[i]->field[field];
        if (text && series_is(group.series[i], FIELD_STATUS, "ok"))
            g_ptr_array_add(texts, (char *)text);
    }
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns how many different texts there are. */
static size_t join_texts(Span group, Span other, Field field, GString *list)
{
    enum { MOST_NAMED = 8 };
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    collect_texts(group, field, texts);
    collect_texts(other, field, texts);
    g_ptr_array_sort(texts, by_version);
    size_t count = 0;
    for (guint i = 0; i < texts->len; i++) {
        if ((!i || texts->pdata[i] != texts->pdata[i - 1]) && ++count <= MOST_NAMED)
            list_append(list, ", ", "%s", (const char *)texts->pdata[i]);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(list, " and %zu more", count - MOST_NAMED);
    return count;
}

char *group_texts(Span group, Field field)
{
    GString *list = g_string_new(NULL);
    return g_string_free(list, !join_texts(group, (Span){0}, field, list));
}

void list_append(GString *list, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(list, list->len ? separator : "");
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

static void row_set(json_t *row, const char *column, json_t *value)
{
    void *place = json_object_iter_at(row, column);
    if (place)
        json_object_iter_set_new(row, place, value);
    else
        json_decref(value);
}

void row_text(json_t *row, const char *column, const char *text)
{
    row_set(row, column, text && *text ? json_string(text) : json_null());
}

void row_number(json_t *row, const char *column, double number)
{
    row_set(row, column, value_from_number(number));
}

void row_count(json_t *row, const char *column, size_t count)
{
    row_set(row, column, json_integer((json_int_t)count));
}

void row_fields(json_t *row, const Series *series, FieldSet fields)
{
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *text = field_in(fields, field) ? series->field[field] : NULL;
        if (text && field_is_whole(field))
            row_count(row, field_name(field), g_ascii_strtoull(text, NULL, 10));
        else if (text)
            row_text(row, field_name(field), text);
    }
}

double get_margin(Interval log_ratio)
{
    return expm1((log_ratio.high - log_ratio.low) / 2);
}

void row_set_ratio(json_t *row, Interval log_ratio)
{
    row_number(row, "ratio", exp(log_ratio.estimate));
    row_number(row, "ratio_low", exp(log_ratio.low));
    row_number(row, "ratio_high", exp(log_ratio.high));
    row_number(row, "margin", get_margin(log_ratio));
    if (get_margin(log_ratio) > NOISY_MARGIN)
        row_text(row, "caveat", "noisy");
}

void row_set_verdict(json_t *row, Interval log_ratio, double tolerance)
{
    if (exp(log_ratio.low) > 1 + tolerance)
        row_text(row, "verdict", "faster");
    else if (exp(log_ratio.high) < 1 - tolerance)
        row_text(row, "verdict", "slower");
    else if (get_margin(log_ratio) <= NOISY_MARGIN)
        row_text(row, "verdict", "not distinguishable");
}

void row_set_validation(json_t *row, Span group)
{
    g_autofree char *validation = group_texts(group, FIELD_VALIDATION);
    if (validation)
        row_text(row, "validation", validation);
}

void row_sites(json_t *row, Span group, Span other)
{
    g_autoptr(GString) spans = g_string_new(NULL);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!field_in(SITE_FIELDS, field))
            continue;
        g_autoptr(GString) list = g_string_new(NULL);
        size_t count = join_texts(group, other, field, list);
        if (count)
            row_text(row, field_name(field), count == 1 ? list->str : NULL);
        if (count > 1)
            list_append(spans, "; ", "%s %s", field_name(field), list->str);
    }
    row_text(row, "spans", spans->str);
}

json_t *row_for_group(View *view, Span group)
{
    json_t *row = view_add_row(view);
    row_fields(row, group.series[0], CONFIGURATION_FIELDS | BUILD_FIELDS | view->split);
    row_sites(row, group, (Span){0});
    row_peak(row, group);
    row_set_validation(row, group);
    row_count(row, "disturbed", group_count_disturbed(group));
    row_count(row, "failed", group_count(group, "failed"));
    row_count(row, "skipped", group_count(group, "skipped"));
    const Series *failure =
        first_with_status(group, group_count(group, "failed") ? "failed" : "skipped");
    if (failure)
        row_fields(row, failure, FIELD(REASON));
    return row;
}
