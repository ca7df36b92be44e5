/* Change over time: each run against the one before it, or against a baseline file. */
#include <math.h>
#include <string.h>

#include "dataset/views/group.h"

/* A line of history outlives a compiler's versions, but gcc and clang each have their own. */
#define LINE_FIELDS (CONFIGURATION_FIELDS | FIELDS(MODEL, COMPILER_FAMILY))
#define CHANGING_FIELDS (FIELDS(COMPILER, POWER_LIMIT) | FIELDS(DRIVER, FP_POLICY))

/* The performance of a build in one run, or in several. */
typedef struct {
    double median;
    Location log_speed; /* of the undisturbed rounds or, if there are none, of the others */
    size_t round_count; /* undisturbed */
    size_t disturbed_count;
    double drift; /* the half-width of the usual change in `log_speed` between its runs, or 0 */
} Level;

/* One build in one run. */
typedef struct {
    Series *series;
    Uuid run;
    int64_t time;
    Level level;
    guint back; /* how many steps earlier its predecessor is, or 0 */
} Step;

/* The steps whose rows are yet to be made. */
typedef struct {
    GArray *steps;
    guint next;
} Backlog;

static Level compute_level(const Point *const *points, size_t count, int direction)
{
    Level level = {0};
    for (size_t i = 0; i < count; i++)
        level.disturbed_count += points[i]->disturbed;
    level.round_count = count - level.disturbed_count;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        if (!level.round_count || !points[i]->disturbed)
            g_array_append_vals(values, &points[i]->value, 1);
    }
    level.median = stats_median(values);
    for (guint i = 0; i < values->len; i++)
        g_array_index(values, double, i) = direction * log(g_array_index(values, double, i));
    level.log_speed = stats_estimate_location(values);
    return level;
}

static void row_changes(json_t *row, Span before, Span after)
{
    g_autoptr(GString) changes = g_string_new(NULL);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!field_in(CHANGING_FIELDS, field))
            continue;
        g_autofree char *old = group_texts(before, field);
        g_autofree char *new = group_texts(after, field);
        if (g_strcmp0(old, new))
            list_append(changes, "; ", "%s %s -> %s", field_name(field), old ? old : "unknown",
                        new ? new : "unknown");
    }
    row_text(row, "changed", changes->str);
}

static void row_level(json_t *row, Level level)
{
    row_count(row, "n", level.round_count);
    row_count(row, "disturbed", level.disturbed_count);
    row_number(row, "median", level.median);
}

static Interval make_interval(double estimate, double half_width)
{
    return (Interval){estimate, estimate - half_width, estimate + half_width};
}

static bool lacks_rounds(Level level)
{
    return level.round_count < VERDICT_ROUNDS;
}

/* Returns the interval that the verdict is based on. */
static Interval row_change(json_t *row, Level before, Level after, double tolerance)
{
    Interval change = stats_get_difference(after.log_speed, before.log_speed);
    double half_width = fmax(change.high - change.estimate, fmax(before.drift, after.drift));
    if (lacks_rounds(before) || lacks_rounds(after)) {
        bool disturbed = (lacks_rounds(before) && before.disturbed_count) ||
                         (lacks_rounds(after) && after.disturbed_count);
        row_text(row, "caveat", disturbed ? "disturbed" : "too few rounds");
        half_width = NAN;
    }
    change = make_interval(change.estimate, half_width);
    row_number(row, "previous_median", before.median);
    row_set_ratio(row, change);
    /* A load that makes rounds noisy also shifts whole runs, and no pairing cancels that here. */
    if (get_margin(change) > NOISY_MARGIN)
        change = make_interval(change.estimate, 2 * half_width);
    row_set_verdict(row, change, tolerance);
    return change;
}

/* How far apart two builds are: a run may hold several versions of one compiler, or a sweep. */
static int distance(const Series *a, const Series *b)
{
    static const Field priorities[] = {FIELD_RUNTIME_ENV, FIELD_POWER_LIMIT, FIELD_COMPILER,
                                       FIELD_FLAGS, FIELD_KERNEL_REVISION};
    int total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(priorities); i++)
        total = 2 * total + (a->field[priorities[i]] != b->field[priorities[i]]);
    return total;
}

static int by_run(const void *a, const void *b)
{
    return memcmp(&(*(Point *const *)a)->run, &(*(Point *const *)b)->run, sizeof(Uuid));
}

static GPtrArray *list_measured_points(Span group)
{
    GPtrArray *points = g_ptr_array_new();
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        if (!series_is(series, FIELD_STATUS, "ok"))
            continue;
        for (guint j = 0; j < series->points->len; j++)
            g_ptr_array_add(points, &g_array_index(series->points, Point, j));
    }
    return points;
}

static int by_time(const void *a, const void *b)
{
    const Step *x = a, *y = b;
    if (x->time != y->time)
        return x->time > y->time ? 1 : -1;
    return memcmp(&x->run, &y->run, sizeof x->run);
}

/* The rounds of one run share the machine's state, so they cannot show how much runs of the same
 * build differ. Its successive runs can, once there are enough of them. */
static double estimate_drift(const GArray *steps)
{
    constexpr guint min_change_count = 4;
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    const Level *previous = nullptr;
    for (guint i = 0; i < steps->len; i++) {
        const Level *level = &g_array_index(steps, Step, i).level;
        if (lacks_rounds(*level))
            continue;
        if (previous) {
            double change = fabs(level->log_speed.estimate - previous->log_speed.estimate);
            g_array_append_val(changes, change);
        }
        previous = level;
    }
    return changes->len < min_change_count ? 0 : stats_estimate_scatter(changes);
}

/* Returns a Step for each run of the group, in order of time. */
static GArray *list_runs(Span group)
{
    g_autoptr(GPtrArray) points = list_measured_points(group);
    g_ptr_array_sort(points, by_run);
    const Point *const *all = (const Point *const *)points->pdata;
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    Series *series = (Series *)group_measured(group);
    for (guint first = 0, end = 0; first < points->len; first = end) {
        Step step = {.series = series, .run = all[first]->run, .time = all[first]->time};
        for (; end < points->len && uuid_equal(&all[end]->run, &step.run); end++)
            step.time = MIN(step.time, all[end]->time);
        step.level = compute_level(all + first, end - first, series_direction(series));
        g_array_append_val(steps, step);
    }
    g_array_sort(steps, by_time);
    double drift = estimate_drift(steps);
    for (guint i = 0; i < steps->len; i++)
        g_array_index(steps, Step, i).level.drift = drift;
    return steps;
}

/* The nearest build in the latest other run. */
static guint steps_back(const Step *steps, guint index)
{
    const Step *step = &steps[index], *best = NULL;
    while (index--) {
        const Step *other = &steps[index];
        if (uuid_equal(&other->run, &step->run))
            continue;
        if (best && !uuid_equal(&other->run, &best->run))
            break;
        if (!best || distance(other->series, step->series) < distance(best->series, step->series))
            best = other;
    }
    return best ? (guint)(step - best) : 0;
}

static void backlog_free(void *backlog)
{
    g_array_unref(((Backlog *)backlog)->steps);
    g_free(backlog);
}

static void history_rows(View *view, Span line)
{
    g_autoptr(GArray) groups = span_split(line, CHANGING_FIELDS | FIELD(VALIDATION));
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < groups->len; i++) {
        g_autoptr(GArray) runs = list_runs(span_at(groups, i));
        g_array_append_vals(steps, runs->data, runs->len);
    }
    g_array_sort(steps, by_time);
    for (guint i = 0; i < steps->len; i++)
        g_array_index(steps, Step, i).back = steps_back((const Step *)steps->data, i);
    if (!view->state) {
        view->state = g_memdup2(&(Backlog){g_array_ref(steps), 0}, sizeof(Backlog));
        view->free_state = backlog_free;
    } else {
        g_array_append_vals(((Backlog *)view->state)->steps, steps->data, steps->len);
    }
}

static bool add_history_row(View *view)
{
    Backlog *backlog = view->state;
    if (!backlog || backlog->next == backlog->steps->len) {
        g_clear_pointer(&view->state, backlog_free);
        return false;
    }
    Step *step = &g_array_index(backlog->steps, Step, backlog->next++), *before = step - step->back;
    json_t *row = view_add_row(view);
    g_autofree char *run = uuid_to_text(&step->run);
    g_autofree char *time = time_to_text(step->time);
    row_fields(row, step->series,
               CONFIGURATION_FIELDS | BUILD_FIELDS | SITE_FIELDS | FIELD(VALIDATION) |
                   FIELD(SPLIT));
    row_text(row, "run", run);
    row_text(row, "time", time);
    row_level(row, step->level);
    if (step->back)
        row_change(row, before->level, step->level, view->tolerance);
    if (before->series != step->series)
        row_changes(row, (Span){&before->series, 1}, (Span){&step->series, 1});
    return true;
}

/* The builds on one side of the baseline. A baseline counts only where it has figures. */
static GArray *builds_of(Span line, bool baseline, GPtrArray *side)
{
    for (size_t i = 0; i < line.count; i++) {
        Series *series = line.series[i];
        if (series->baseline == baseline && (!baseline || series_is(series, FIELD_STATUS, "ok")))
            g_ptr_array_add(side, series);
    }
    return span_split((Span){(Series **)side->pdata, side->len}, BUILD_FIELDS);
}

static Level compute_pooled_level(Span group)
{
    g_autoptr(GPtrArray) points = list_measured_points(group);
    g_autoptr(GArray) runs = list_runs(group);
    Level level = compute_level((const Point *const *)points->pdata, points->len,
                                series_direction(group.series[0]));
    level.drift = runs->len ? g_array_index(runs, Step, 0).level.drift : 0;
    return level;
}

static const Span *find_nearest_build(const GArray *builds, const Series *series)
{
    const Span *nearest = nullptr;
    for (guint i = 0; i < builds->len; i++) {
        const Span *other = &span_at(builds, i);
        if (!nearest || distance(other->series[0], series) < distance(nearest->series[0], series))
            nearest = other;
    }
    return nearest;
}

/* Leaves `regression` null if the records neither show one nor exclude it. */
static void add_regression_row(View *view, Span group, const GArray *baselines)
{
    const Span *before = find_nearest_build(baselines, group.series[0]);
    json_t *row = row_for_group(view, group);
    Level level = compute_pooled_level(group);
    bool failed = group_count(group, "failed"), passed = false;
    row_level(row, level);
    if (!group_measured(group)) {
        row_text(row, "caveat", failed ? "failed" : "skipped");
        passed = !before && !failed; /* it runs on neither side */
    } else if (!before) {
        row_text(row, "caveat", "missing baseline");
    } else {
        Interval change = row_change(row, compute_pooled_level(*before), level, view->tolerance);
        row_changes(row, *before, group);
        row_set_validation(row, *before);
        passed = value_at(row, "verdict") || exp(change.low) >= 1 - view->tolerance;
    }
    bool regressed = !g_strcmp0(value_string(row, "verdict"), "slower") || (before && failed);
    if (regressed || passed)
        json_object_set_new(row, "regression", json_boolean(regressed));
}

static void regression_rows(View *view, Span line)
{
    g_autoptr(GPtrArray) old_series = g_ptr_array_new();
    g_autoptr(GPtrArray) new_series = g_ptr_array_new();
    g_autoptr(GArray) baselines = builds_of(line, true, old_series);
    g_autoptr(GArray) builds = builds_of(line, false, new_series);
    for (guint i = 0; i < builds->len; i++)
        add_regression_row(view, span_at(builds, i), baselines);
    for (guint i = 0; !builds->len && i < baselines->len; i++) {
        json_t *row = row_for_group(view, span_at(baselines, i));
        row_count(row, "n", 0);
        row_number(row, "previous_median", group_median(span_at(baselines, i)));
        row_text(row, "caveat", "not measured");
    }
}

// clang-format off
#define CHANGE_COLUMNS \
    {"n", COLUMN_KEY, "rounds"}, \
    {"median", COLUMN_FIGURE, NULL}, \
    {"previous_median", COLUMN_FIGURE, "before"}, \
    {"unit", COLUMN_KEY, NULL}, \
    RATIO_COLUMNS, \
    {"better", COLUMN_HIDDEN, NULL}, \
    {"changed", COLUMN_NOTE, "changed"}, \
    QUALITY_COLUMNS
// clang-format on

static const Column history_columns[] = {
    GROUP_COLUMNS,
    {"time", COLUMN_KEY, NULL},
    CHANGE_COLUMNS,
    {0},
};

const ViewType history_view = {
    .name = "history",
    .help = "Each run against the one before, with what changed between them",
    .columns = history_columns,
    .block = LINE_FIELDS,
    .options = {"split", "tolerance"},
    .rows = history_rows,
    .deferred_row = add_history_row,
};

static const Column regression_columns[] = {
    GROUP_COLUMNS, CHANGE_COLUMNS, FAILURE_COLUMNS, {"regression", COLUMN_HIDDEN, NULL}, {0},
};

const ViewType regression_view = {
    .name = "regression",
    .help = "Records against those of a baseline file",
    .columns = regression_columns,
    .block = LINE_FIELDS,
    .options = {"split", "tolerance"},
    .rows = regression_rows,
};
