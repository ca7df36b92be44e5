#include "dataset/filter.h"

#include <string.h>

static void condition_free(void *data)
{
    Condition *condition = data;
    g_free(condition->path);
    g_ptr_array_unref(condition->texts);
    g_free(condition);
}

Filter *filter_new(void)
{
    Filter *filter = g_new0(Filter, 1);
    filter->conditions = g_ptr_array_new_with_free_func(condition_free);
    filter->rounds = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    filter->since = INT64_MIN;
    filter->until = INT64_MAX;
    return filter;
}

void filter_free(Filter *filter)
{
    g_ptr_array_unref(filter->conditions);
    g_array_unref(filter->rounds);
    g_free(filter);
}

const char *filter_path(const char *key)
{
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (field_in(SITE_FIELDS | FIELD(POWER_LIMIT), field) &&
            g_str_equal(key, field_name(field)))
            return field_path(field);
    }
    return key;
}

const Condition *filter_find(const Filter *filter, const char *path)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        const Condition *condition = filter->conditions->pdata[i];
        if (g_str_equal(condition->path, path))
            return condition;
    }
    return NULL;
}

bool filter_has_scope(const Filter *filter, Scope scope)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        if (((const Condition *)filter->conditions->pdata[i])->scope == scope)
            return true;
    }
    return false;
}

static bool set_time(int64_t *bound, const char *key, const char *value, GError **error)
{
    g_autofree char *midnight = g_strconcat(value, "T00:00:00Z", NULL);
    return time_from_text(value, bound) || time_from_text(midnight, bound) ||
           dataset_fail(error, DATASET_INVALID,
                        "%s: must be a date such as 2026-03-14, or a time such as "
                        "2026-03-14T09:26:53Z",
                        key);
}

static void add_text(Filter *filter, const char *path, const char *text)
{
    Condition *condition = (Condition *)filter_find(filter, path);
    if (!condition) {
        condition = g_new(Condition, 1);
        *condition = (Condition){g_strdup(path), g_ptr_array_new_with_free_func(g_free), 0};
        g_ptr_array_add(filter->conditions, condition);
    }
    condition->scope = MAX(condition->scope, term_scope(path, text));
    g_ptr_array_add(condition->texts, g_strdup(text));
}

/* A parameter's type is not known here, so "1e-6" also stands for the number's own text. */
static void add_as_number(Filter *filter, const char *path, const char *typed)
{
    g_autoptr(json_t) number = json_loads(typed, JSON_DECODE_ANY, NULL);
    if (!json_is_number(number))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_text(text, number);
    add_text(filter, path, text->str);
}

bool filter_add(Filter *filter, const char *key, const char *value, GError **error)
{
    if (++filter->value_count > FILTER_MAX_VALUES)
        return dataset_fail(error, DATASET_TOO_LARGE, "more than %d filters", FILTER_MAX_VALUES);
    if (!g_utf8_validate(value, -1, NULL))
        return dataset_fail(error, DATASET_INVALID, "%.60s: must be UTF-8", key);
    if (g_str_equal(key, "since") || g_str_equal(key, "until"))
        return set_time(*key == 's' ? &filter->since : &filter->until, key, value, error);
    const char *path = filter_path(key);
    g_autofree char *text = record_field_text(path, value, error);
    if (!text)
        return false;
    if (g_str_equal(path, "round")) {
        uint32_t round = (uint32_t)g_ascii_strtoull(text, NULL, 10);
        g_array_append_val(filter->rounds, round);
        return true;
    }
    add_text(filter, path, text);
    if (g_str_has_prefix(path, "params."))
        add_as_number(filter, path, text);
    return true;
}

bool filter_admits_point(const Filter *filter, const Point *point)
{
    bool in_round = !filter->rounds->len;
    for (guint i = 0; i < filter->rounds->len; i++)
        in_round |= g_array_index(filter->rounds, uint32_t, i) == point->round;
    return in_round && point->time >= filter->since && point->time < filter->until;
}

static bool condition_admits(const Condition *condition, const char *text)
{
    return g_ptr_array_find_with_equal_func(condition->texts, text, g_str_equal, NULL);
}

bool filter_admits_record(const Filter *filter, const json_t *record)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        const Condition *condition = filter->conditions->pdata[i];
        g_autoptr(GString) text = g_string_new(NULL);
        value_append_text(text, value_at(record, condition->path));
        if (g_str_equal(condition->path, "id") || g_str_equal(condition->path, "run"))
            g_string_ascii_down(text);
        if (!condition_admits(condition, text->str))
            return false;
    }
    return true;
}

bool filter_admits_terms(const Filter *filter, const char *terms, size_t length)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        const Condition *condition = filter->conditions->pdata[i];
        const char *text = "";
        for (Term term = {0}; term_next(terms, length, &term);) {
            if (g_str_equal(term.key, condition->path))
                text = term.value;
        }
        if (!condition_admits(condition, text))
            return false;
    }
    return true;
}
