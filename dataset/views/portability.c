/* Pennycook's performance portability, and the same figures laid out for p3-analysis. */
#include <math.h>

#include "dataset/views/group.h"

#define PROBLEM_FIELDS (FIELDS(BENCHMARK, RANKS))

/* The best median of each model on each device of one problem; NaN where it has none. */
typedef struct {
    GPtrArray *devices;
    GArray *models; /* a Span of the series of each */
    double *figures;
    const Series *measured;
} Matrix;

static double *figure_at(const Matrix *matrix, guint model, guint device)
{
    return &matrix->figures[model * matrix->devices->len + device];
}

static bool beats(double figure, double best, int direction)
{
    return !isnan(figure) && (isnan(best) || direction * figure > direction * best);
}

static void list_devices(const View *view, Span problem, GPtrArray *devices)
{
    const Condition *chosen = filter_find(view->filter, "device");
    for (guint i = 0; chosen && i < chosen->texts->len; i++) {
        if (!g_ptr_array_find_with_equal_func(devices, chosen->texts->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(devices, chosen->texts->pdata[i]);
    }
    g_autoptr(GArray) present = span_split(problem, FIELD(DEVICE));
    for (guint i = 0; !chosen && i < present->len; i++) {
        const char *device = span_at(present, i).series[0]->field[FIELD_DEVICE];
        if (device)
            g_ptr_array_add(devices, (char *)device);
    }
}

typedef struct {
    const Series *series;
    double median;
    guint model, device; /* only the best on a device knows its index */
} Entry;

static GArray *list_entries(const Matrix *matrix)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint model = 0; model < matrix->models->len; model++) {
        g_autoptr(GArray) groups =
            span_split(span_at(matrix->models, model), CONFIGURATION_FIELDS | BUILD_FIELDS);
        for (guint i = 0; i < groups->len; i++) {
            Span group = span_at(groups, i);
            if (group_measured(group))
                g_array_append_vals(entries, &(Entry){group.series[0], group_median(group), model},
                                    1);
        }
    }
    return entries;
}

static bool has_same_conditions(const Series *a, const Series *b)
{
    bool limits_known = a->field[FIELD_POWER_LIMIT] && b->field[FIELD_POWER_LIMIT];
    return !series_order(a, b, CONFIGURATION_FIELDS | (limits_known ? FIELD(POWER_LIMIT) : 0));
}

/* Models are compared on the resources and power limit that gave the device's best figure. */
static void fill_figures(Matrix *matrix)
{
    int direction = series_direction(matrix->measured);
    g_autoptr(GArray) entries = list_entries(matrix);
    g_autoptr(GHashTable) bests = g_hash_table_new(g_str_hash, g_str_equal);
    Entry *all = (Entry *)entries->data;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *best = g_hash_table_lookup(bests, all[i].series->field[FIELD_DEVICE]);
        if (!best || beats(all[i].median, best->median, direction))
            g_hash_table_insert(bests, (char *)all[i].series->field[FIELD_DEVICE], &all[i]);
    }
    for (guint device = 0; device < matrix->devices->len; device++) {
        Entry *best = g_hash_table_lookup(bests, matrix->devices->pdata[device]);
        if (best)
            best->device = device;
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *best = g_hash_table_lookup(bests, all[i].series->field[FIELD_DEVICE]);
        double *figure = figure_at(matrix, all[i].model, best->device);
        if (has_same_conditions(all[i].series, best->series) &&
            beats(all[i].median, *figure, direction))
            *figure = all[i].median;
    }
}

typedef void ModelRows(View *view, const Matrix *matrix, guint model);

static void each_model(View *view, Span problem, ModelRows *add_rows)
{
    if (!group_measured(problem))
        return;
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    list_devices(view, problem, devices);
    g_autoptr(GArray) models = span_split(problem, FIELD(MODEL));
    size_t count = (size_t)devices->len * models->len;
    g_autofree double *figures = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        figures[i] = NAN;
    Matrix matrix = {devices, models, figures, group_measured(problem)};
    fill_figures(&matrix);
    for (guint model = 0; model < models->len; model++) {
        if (group_is_shown(span_at(models, model)))
            add_rows(view, &matrix, model);
    }
}

static double efficiency_of(const Matrix *matrix, guint model, guint device)
{
    int direction = series_direction(matrix->measured);
    double best = NAN;
    for (guint other = 0; other < matrix->models->len; other++) {
        if (beats(*figure_at(matrix, other, device), best, direction))
            best = *figure_at(matrix, other, device);
    }
    return pow(*figure_at(matrix, model, device) / best, direction);
}

static void add_measure(View *view, const Matrix *matrix, guint model)
{
    g_autoptr(GString) unsupported = g_string_new(NULL);
    double reciprocals = 0;
    size_t supported = 0;
    for (guint device = 0; device < matrix->devices->len; device++) {
        double efficiency = efficiency_of(matrix, model, device);
        if (isnan(efficiency)) {
            list_append(unsupported, ", ", "%s", (const char *)matrix->devices->pdata[device]);
        } else {
            reciprocals += 1 / efficiency;
            supported++;
        }
    }
    json_t *row = view_add_row(view);
    row_fields(row, matrix->measured, PROBLEM_FIELDS | FIELD(UNIT));
    row_fields(row, span_at(matrix->models, model).series[0], FIELD(MODEL));
    row_number(row, "portability",
               supported < matrix->devices->len ? 0 : (double)supported / reciprocals);
    row_count(row, "supported", supported);
    row_count(row, "devices", matrix->devices->len);
    row_text(row, "unsupported", unsupported->str);
    row_set_validation(row, span_at(matrix->models, model));
    row_count(row, "disturbed", group_count_disturbed(span_at(matrix->models, model)));
}

static void add_figures(View *view, const Matrix *matrix, guint model)
{
    g_autoptr(GString) problem = g_string_new(NULL);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *text = matrix->measured->field[field];
        if (text && field_in(PROBLEM_FIELDS | FIELD(UNIT), field))
            list_append(problem, " ", "%s%s%s", field_is_whole(field) ? field_name(field) : "",
                        field_is_whole(field) ? "=" : "", text);
    }
    for (guint device = 0; device < matrix->devices->len; device++) {
        json_t *row = view_add_row(view);
        row_text(row, "problem", problem->str);
        row_text(row, "platform", matrix->devices->pdata[device]);
        row_text(row, "application", span_at(matrix->models, model).series[0]->field[FIELD_MODEL]);
        row_number(row, "fom", *figure_at(matrix, model, device));
    }
}

static void portability_rows(View *view, Span problem)
{
    each_model(view, problem, add_measure);
}

static void p3_rows(View *view, Span problem)
{
    each_model(view, problem, add_figures);
}

static const Column portability_columns[] = {
    PROBLEM_COLUMNS,
    {"unit", COLUMN_DETAIL, NULL},
    {"model", COLUMN_KEY, NULL},
    {"portability", COLUMN_FIGURE, NULL},
    {"supported", COLUMN_FIGURE, NULL},
    {"devices", COLUMN_KEY, "devices"},
    {"unsupported", COLUMN_NOTE, "no figure on"},
    QUALITY_COLUMNS,
    {0},
};

const ViewType portability_view = {
    .name = "portability",
    .help = "Harmonic mean of each model's efficiency over a set of devices",
    .columns = portability_columns,
    .block = PROBLEM_FIELDS | FIELDS(UNIT, BETTER),
    .row_filters = FIELD(MODEL),
    .rows = portability_rows,
};

static const Column p3_columns[] = {
    {"problem", COLUMN_SECTION, NULL},
    {"platform", COLUMN_KEY, NULL},
    {"application", COLUMN_KEY, NULL},
    {"fom", COLUMN_FIGURE, NULL},
    {0},
};

const ViewType p3_view = {
    .name = "p3",
    .help = "The figures behind portability, as p3-analysis reads them",
    .columns = p3_columns,
    .block = PROBLEM_FIELDS | FIELDS(UNIT, BETTER),
    .row_filters = FIELD(MODEL),
    .rows = p3_rows,
};
