#include "dataset/view.h"

#include <string.h>

#include "dataset/identity.h"
#include "dataset/views/engine.h"

static const ViewType *const types[] = {
    &summary_view, &compare_view,    &portability_view, &p3_view,
    &scaling_view, &efficiency_view, &history_view,     &regression_view,
};

constexpr guint MAX_SPLIT_PATHS = 16;

typedef struct {
    Uuid id;
    uint64_t digest;
} Seen;

const char *view_name_at(size_t index, const char **help)
{
    if (index >= G_N_ELEMENTS(types))
        return NULL;
    if (help)
        *help = types[index]->help;
    return types[index]->name;
}

static View *view_of_type(const ViewType *type)
{
    View *view = g_new(View, 1);
    *view = (View){
        .type = type,
        .filter = filter_new(),
        .row_filter = filter_new(),
        .tolerance = 0.02,
        .retractions = retractions_new(),
        .texts = g_string_chunk_new(4096),
        .series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
        .split_series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
        .split_paths = g_ptr_array_new_with_free_func(g_free),
        .digests = g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL),
        .series_by_terms = {terms_table_new(), terms_table_new()},
    };
    return view;
}

View *view_new(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(name, types[i]->name))
            return view_of_type(types[i]);
        g_string_append_printf(names, i ? ", %s" : "%s", types[i]->name);
    }
    dataset_fail(error, DATASET_NOT_FOUND, "no view is named \"%.40s\"; there are %s", name,
                 names->str);
    return NULL;
}

void view_free(View *view)
{
    if (view->state)
        view->free_state(view->state);
    g_queue_clear_full(&view->rows, (GDestroyNotify)json_decref);
    for (size_t i = 0; i < G_N_ELEMENTS(view->series_by_terms); i++)
        g_hash_table_unref(view->series_by_terms[i]);
    g_hash_table_unref(view->digests);
    g_ptr_array_unref(view->series);
    g_ptr_array_unref(view->split_series);
    g_ptr_array_unref(view->split_paths);
    g_string_chunk_free(view->texts);
    retractions_free(view->retractions);
    g_strfreev(view->mean_of);
    filter_free(view->row_filter);
    filter_free(view->filter);
    g_free(view);
}

const Column *view_columns(const View *view)
{
    return view->type->columns;
}

/* The field among `set` that holds `path`, or is the object that does. */
static FieldSet field_holding(FieldSet set, const char *path)
{
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *own = field_in(set, field) ? field_path(field) : NULL;
        if (own && g_str_has_prefix(path, own) && strchr(".", path[strlen(own)]))
            return (FieldSet)1 << field;
    }
    return 0;
}

static bool add_split_path(View *view, const char *path, GError **error)
{
    g_autofree char *checked = record_field_text(path, "", nullptr);
    if (!checked || !g_utf8_validate(path, -1, nullptr))
        return dataset_fail(error, DATASET_INVALID,
                            "split: \"%.60s\" is not a field of records, such as env.node, nor a "
                            "label, such as labels.team",
                            path);
    FieldSet own_column = field_holding(CONFIGURATION_FIELDS | BUILD_FIELDS | SITE_FIELDS, path);
    if (own_column) {
        /* Rows already differ in a row filter's field, and are compared across its values. */
        view->split |= own_column & ~view->type->row_filters;
        return true;
    }
    if (view->split_paths->len == MAX_SPLIT_PATHS)
        return dataset_fail(error, DATASET_TOO_LARGE, "split: more than %u fields",
                            MAX_SPLIT_PATHS);
    g_ptr_array_add(view->split_paths, g_strdup(path));
    view->split |= FIELD(SPLIT);
    return true;
}

static bool set_split(View *view, const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = names; *name; name++) {
        if (!add_split_path(view, filter_path(g_strstrip(*name)), error))
            return false;
    }
    return true;
}

const char *view_get_split_text(View *view, const json_t *record)
{
    g_autoptr(json_t) values = json_object();
    for (guint i = 0; i < view->split_paths->len; i++) {
        const char *path = view->split_paths->pdata[i];
        json_t *value = value_at(record, path);
        if (value)
            json_object_set(values, path, value);
    }
    g_autoptr(GString) text = g_string_new(nullptr);
    value_append_text(text, values);
    return text->len ? g_string_chunk_insert_const(view->texts, text->str) : nullptr;
}

bool view_splits_by_context(const View *view)
{
    for (guint i = 0; i < view->split_paths->len; i++) {
        if (term_scope(view->split_paths->pdata[i], "any") == SCOPE_RECORD)
            return false;
    }
    return true;
}

static bool set_mean_of(View *view, const char *value, GError **error)
{
    static const char pattern[] = "^[^,/]+/[^,/]+(,[^,/]+/[^,/]+){0,63}$";
    if (view->mean_of || !g_utf8_validate(value, -1, NULL) ||
        !g_regex_match_simple(pattern, value, 0, 0))
        return dataset_fail(error, DATASET_INVALID,
                            "mean_of: must be one list of up to 64 kernels, such as "
                            "stream/triad,pi/pi");
    view->mean_of = g_strsplit(value, ",", -1);
    for (char **name = view->mean_of; *name; name++)
        g_strstrip(*name);
    return true;
}

static bool set_tolerance(View *view, const char *value, GError **error)
{
    char *end;
    view->tolerance = g_ascii_strtod(value, &end);
    return (*value && !*end && view->tolerance >= 0 && view->tolerance < 1) ||
           dataset_fail(error, DATASET_INVALID, "tolerance: must be a fraction such as 0.05");
}

bool view_has_option(const View *view, const char *key)
{
    return g_strv_contains(view->type->options, key);
}

bool view_set(View *view, const char *key, const char *value, GError **error)
{
    static const struct {
        const char *name;
        bool (*set)(View *view, const char *value, GError **error);
    } options[] = {{"split", set_split}, {"mean_of", set_mean_of}, {"tolerance", set_tolerance}};

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (g_str_equal(key, options[i].name) && view_has_option(view, key))
            return options[i].set(view, value, error);
    }
    bool of_rows = field_holding(view->type->row_filters, filter_path(key));
    return filter_add(of_rows ? view->row_filter : view->filter, key, value, error);
}

Series *view_add_series(View *view, GBytes *terms)
{
    Series *series = series_new(terms, view->texts);
    series->shown = filter_admits_terms(view->row_filter, g_bytes_get_data(terms, NULL),
                                        g_bytes_get_size(terms));
    bool needed = series->shown || !view->type->needs || view->type->needs(series);
    if (!needed || series->field[FIELD_WRAPPER]) {
        series_free(series);
        return NULL;
    }
    if (view->split_paths->len)
        series->split_texts = g_ptr_array_new();
    g_ptr_array_add(view->series, series);
    return series;
}

static void add_point(View *view, const json_t *record, GBytes *terms, const Point *point,
                      bool baseline)
{
    GHashTable *known = view->series_by_terms[baseline];
    Series *series = g_hash_table_lookup(known, terms);
    if (!series) {
        series = view_add_series(view, terms);
        if (!series)
            return;
        series->baseline = baseline;
        series->points = g_array_new(FALSE, FALSE, sizeof(Point));
        g_hash_table_insert(known, g_bytes_ref(terms), series);
    }
    g_array_append_vals(series->points, point, 1);
    if (series->split_texts)
        g_ptr_array_add(series->split_texts, (char *)view_get_split_text(view, record));
}

static void add_record(View *const *views, size_t count, const json_t *record, bool baseline)
{
    Point point = point_of(record);
    g_autoptr(GBytes) terms = series_terms(record);
    for (size_t i = 0; i < count; i++) {
        const Filter *filter = views[i]->filter;
        if (filter_admits_point(filter, &point) && filter_admits_record(filter, record))
            add_point(views[i], record, terms, &point, baseline);
    }
}

/* The first view remembers the ids for them all. */
static bool add(View *const *views, size_t count, const json_t *record, bool baseline,
                GError **error)
{
    Seen now = {.digest = record_identity_digest(record)};
    uuid_from_text(value_string(record, "id"), &now.id);
    const Seen *before = g_hash_table_lookup(views[0]->digests, &now);
    if (before)
        return before->digest == now.digest ||
               dataset_fail(error, DATASET_CONFLICT, "id: %s came before with other content",
                            value_string(record, "id"));
    g_hash_table_add(views[0]->digests, g_memdup2(&now, sizeof now));
    if (!record_is_retraction(record))
        add_record(views, count, record, baseline);
    for (size_t i = 0; record_is_retraction(record) && i < count; i++)
        retractions_apply(views[i]->retractions, record);
    return true;
}

bool view_add(View *view, const json_t *record, GError **error)
{
    return add(&view, 1, record, false, error);
}

bool view_add_to_each(View *const *views, size_t count, const json_t *record, GError **error)
{
    return add(views, count, record, false, error);
}

bool view_add_baseline(View *view, const json_t *record, GError **error)
{
    if (view->type != &regression_view)
        return dataset_fail(error, DATASET_INVALID, "only the regression view takes a baseline");
    return add(&view, 1, record, true, error);
}

json_t *view_rows(View *view)
{
    json_t *rows = json_array();
    for (json_t *row; (row = view_next(view));)
        json_array_append_new(rows, row);
    return rows;
}
