#include "dataset/views/screening.h"

#include <math.h>

#include "dataset/stats.h"

static bool is_measured(const Series *series)
{
    return series_is(series, FIELD_STATUS, "ok");
}

static bool is_unmeasured(const Series *series)
{
    return !is_measured(series);
}

static bool lacks_field(const Series *series, Field field)
{
    return is_unmeasured(series) && !series->field[field];
}

/* Copies `fields` to the series that lack `marker`, if all the other series agree on them. */
static void infer_fields(Span span, Field marker, FieldSet fields)
{
    size_t first = 0;
    while (first < span.count && lacks_field(span.series[first], marker))
        first++;
    if (first == span.count)
        return;
    const Series *source = span.series[first];
    for (size_t i = first; i < span.count; i++) {
        if (!lacks_field(span.series[i], marker) && series_order(source, span.series[i], fields))
            return;
    }
    for (size_t i = 0; i < span.count; i++) {
        if (!lacks_field(span.series[i], marker))
            continue;
        for (Field field = 0; field < FIELD_COUNT; field++) {
            if (field_in(fields, field))
                span.series[i]->field[field] = source->field[field];
        }
    }
}

/* Infers from the same build if possible, and otherwise from the same configuration. */
static void infer_failure_fields(Span span)
{
    static const FieldSet scopes[] = {CONFIGURATION_FIELDS | BUILD_FIELDS, CONFIGURATION_FIELDS};
    for (size_t scope = 0; scope < G_N_ELEMENTS(scopes); scope++) {
        g_autoptr(GArray) parts = span_split(span, scopes[scope] & ~INFERRED_FIELDS);
        for (guint i = 0; i < parts->len; i++) {
            infer_fields(span_at(parts, i), FIELD_RESOURCES, RUNNING_FIELDS);
            infer_fields(span_at(parts, i), FIELD_POWER_LIMIT, FIELD(POWER_LIMIT));
        }
    }
}

static bool is_throttled(const Series *series)
{
    return is_measured(series) && series_is(series, FIELD_THROTTLED_WHILE_TIMED, "true");
}

/* env.throttled does not tell a power cap, which is a GPU's normal state under load, from a
 * transient slowdown. So it marks a round only if it is the exception and it cost speed. */
static void mark_throttled_points(Span group)
{
    constexpr double min_slowdown = 0.05;
    g_autoptr(GArray) unthrottled_values = g_array_new(FALSE, FALSE, sizeof(double));
    size_t throttled_count = 0;
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        if (is_throttled(series)) {
            throttled_count += series->points->len;
        } else if (is_measured(series)) {
            for (guint j = 0; j < series->points->len; j++)
                g_array_append_val(unthrottled_values,
                                   g_array_index(series->points, Point, j).value);
        }
    }
    if (!throttled_count || throttled_count >= unthrottled_values->len)
        return;
    double median = stats_median(unthrottled_values);
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        for (guint j = 0; is_throttled(series) && j < series->points->len; j++) {
            Point *point = &g_array_index(series->points, Point, j);
            if (pow(point->value / median, series_direction(series)) < 1 - min_slowdown)
                point->disturbed = true;
        }
    }
}

static bool is_interrupted(const Series *series)
{
    return is_unmeasured(series) && series_is(series, FIELD_INTERRUPTED, "true");
}

static guint hash_round(const void *data)
{
    const Point *point = data;
    return uuid_hash(&point->run) ^ (guint)point->round;
}

static gboolean is_same_round(const void *a, const void *b)
{
    const Point *x = a, *y = b;
    return x->round == y->round && uuid_equal(&x->run, &y->run);
}

static void remove_resumed_failures(Span group)
{
    g_autoptr(GHashTable) measured_rounds = g_hash_table_new(hash_round, is_same_round);
    for (size_t i = 0; i < group.count; i++) {
        const GArray *points = group.series[i]->points;
        for (guint j = 0; is_measured(group.series[i]) && j < points->len; j++)
            g_hash_table_add(measured_rounds, &g_array_index(points, Point, j));
    }
    for (size_t i = 0; i < group.count; i++) {
        GArray *points = group.series[i]->points;
        for (guint j = is_interrupted(group.series[i]) ? points->len : 0; j--;) {
            if (g_hash_table_contains(measured_rounds, &g_array_index(points, Point, j)))
                g_array_remove_index_fast(points, j);
        }
    }
}

static bool has_series(Span span, bool (*predicate)(const Series *series))
{
    for (size_t i = 0; i < span.count; i++) {
        if (predicate(span.series[i]))
            return true;
    }
    return false;
}

void screen_records(Span span)
{
    if (has_series(span, is_unmeasured))
        infer_failure_fields(span);
    if (!has_series(span, is_throttled) && !has_series(span, is_interrupted))
        return;
    g_autoptr(GArray) groups = span_split(span, CONFIGURATION_FIELDS | BUILD_FIELDS);
    for (guint i = 0; i < groups->len; i++) {
        mark_throttled_points(span_at(groups, i));
        if (has_series(span_at(groups, i), is_interrupted))
            remove_resumed_failures(span_at(groups, i));
    }
}
