#include "bench/cli/rerun.h"

#include "bench/cli/display.h"
#include "bench/cli/fields.h"
#include "bench/cli/input.h"
#include "bench/cli/runtime_env.h"

#include <string.h>

enum { MOST_LISTED = 500, SHORT_ID = 8 };

typedef struct {
    const char *id; // of a record or its run, or the beginning of either
    json_t *found;  // the latest records that fit, one for all the rounds of a measurement
} Search;

static bool begins_with(const json_t *record, const char *key, const char *start)
{
    return g_ascii_strncasecmp(field_text(record, key), start, strlen(start)) == 0;
}

static bool take_record(G_GNUC_UNUSED const char *name, const RecordLine *line, void *data,
                        G_GNUC_UNUSED GError **error)
{
    const Search *search = data;
    json_t *record = line->record;
    if (record_is_retraction(record) ||
        !(begins_with(record, "id", search->id) || begins_with(record, "run", search->id)))
        return true;
    const json_t *job = value_at(record, "invocation.job");
    g_autofree char *key = g_strdup_printf("%s %lld %s", field_text(record, job ? "run" : "id"),
                                           json_integer_value(job), field_text(record, "kernel"));
    json_object_set(search->found, key, record);
    if (json_object_size(search->found) > MOST_LISTED)
        json_object_del(search->found, json_object_iter_key(json_object_iter(search->found)));
    return true;
}

static void list_choices(json_t *found)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_SECTION, NULL}, {"id", COLUMN_FIGURE, NULL},
        {"kernel", COLUMN_KEY, NULL},        {"variant", COLUMN_KEY, NULL},
        {"precision", COLUMN_KEY, NULL},     {"size", COLUMN_KEY, "size"},
        {"ranks", COLUMN_KEY, "ranks"},      {"params", COLUMN_KEY, NULL},
        {"model", COLUMN_KEY, NULL},         {"compiler", COLUMN_KEY, NULL},
        {"device", COLUMN_KEY, NULL},        {"value", COLUMN_FIGURE, NULL},
        {"unit", COLUMN_KEY, NULL},          {0},
    };
    g_autoptr(json_t) rows = json_array();
    const char *key;
    json_t *record;
    json_object_foreach (found, key, record) {
        g_autoptr(GString) params = g_string_new(NULL);
        value_append_text(params, value_at(record, "params"));
        field_set_text(record, "params", params->str);
        json_object_set_new(record, "id", json_stringn(field_text(record, "id"), SHORT_ID));
        json_array_append(rows, record);
    }
    display_rows(FORMAT_TABLE, columns, rows, NULL);
}

static json_t *find_record(const char *path, const char *id, GError **error)
{
    g_autoptr(json_t) found = json_object();
    if (!input_read(path, take_record, &(Search){id ? id : "", found}, &(InputCounts){0}, error))
        return NULL;
    if (json_object_size(found) == 1)
        return json_incref(json_object_iter_value(json_object_iter(found)));
    list_choices(found);
    cli_fail(error, CLI_USAGE, "%s: %s", path,
             json_object_size(found) ? "several records fit; give the id of one"
             : id                    ? "no record or run has that id; leave it out to see them"
                                     : "no records; expected JSON Lines");
    return NULL;
}

static bool add(Settings *settings, const char *name, const char *field, const json_t *value,
                GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_text(text, value);
    g_autofree char *origin = g_strconcat("the record's ", field ? field : name, NULL);
    return !text->len ||
           settings_add(settings, setting_find(name), field, text->str, origin, error);
}

static bool add_members(Settings *settings, const char *name, json_t *object, GError **error)
{
    const char *field;
    json_t *value;
    json_object_foreach (object, field, value)
        if (!add(settings, name, field, value, error))
            return false;
    return true;
}

// The other variables are left to the user's environment, and reported if they differ.
static bool add_variables(Settings *settings, json_t *runtime_env, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach (runtime_env, name, value) {
        const char *text = json_string_value(value);
        if (text && runtime_env_is_replayable(name) && strlen(text) <= SETTINGS_MAX_VALUE_BYTES &&
            !g_str_has_prefix(text, "sha256:") &&
            (runtime_env_allows_comma(name) || !strchr(text, ',')) &&
            !add(settings, "env", name, value, error))
            return false;
    }
    return true;
}

static bool add_settings(Settings *settings, const json_t *record, GError **error)
{
    static const char *const paths[] = {
        "model",
        "kernel",
        "variant",
        "precision",
        "size",
        "ranks",
        "invocation.compiler",
        "invocation.target",
        "invocation.device",
        "invocation.seconds",
        "invocation.repetitions",
        "invocation.energy",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *dot = strchr(paths[i], '.');
        if (!add(settings, dot ? dot + 1 : paths[i], NULL, value_at(record, paths[i]), error))
            return false;
    }
    return add_members(settings, "set", value_at(record, "params"), error) &&
           add_variables(settings, value_at(record, "runtime_env"), error) &&
           add_members(settings, "label", value_at(record, "labels"), error);
}

// A compiler's name can match several workers, so it is replaced by the worker's whole name.
static bool select_worker(Settings *settings, GError **error)
{
    const Value *model = settings_value(settings, "model");
    const Value *compiler = settings_value(settings, "compiler");
    const Value *target = settings_value(settings, "target");
    if (!model || !compiler || !target)
        return true;
    g_autofree char *name = g_strjoin("-", model->text, compiler->text, target->text, nullptr);
    g_tree_remove(settings, "compiler");
    return settings_add(settings, setting_find("compiler"), nullptr, name, "the record's worker",
                        error);
}

json_t *rerun_order(Order *order, GError **error)
{
    char **operands = order->benchmarks;
    if (!*operands || g_strv_length(operands) > 2 || order->suite) {
        cli_fail(error, CLI_USAGE, "rerun takes a file and one record's id, and no suite");
        return NULL;
    }
    g_autoptr(json_t) record = find_record(operands[0], operands[1], error);
    if (value_at(record, "source"))
        cli_fail(error, CLI_USAGE,
                 "%s is someone else's benchmark, which a results file may not start; run it from "
                 "a suite",
                 field_text(record, "benchmark"));
    g_autoptr(Settings) settings = settings_new();
    if (*error || !add_settings(settings, record, error))
        return NULL;
    if (settings_values(order->settings, "model")) // other models have other compilers
        g_tree_remove(settings, "compiler");
    else if (!settings_values(order->settings, "target") && !select_worker(settings, error))
        return NULL;
    settings_override(settings, order->settings);
    settings_override(order->settings, settings);
    g_strfreev(operands);
    order->benchmarks = g_strdupv((char *[]){(char *)field_text(record, "benchmark"), NULL});
    return g_steal_pointer(&record);
}

static bool say_difference(const json_t *then, const json_t *now, const char *path)
{
    g_autoptr(GString) was = g_string_new(NULL);
    g_autoptr(GString) is = g_string_new(NULL);
    value_append_text(was, value_at(then, path));
    value_append_text(is, value_at(now, path));
    if (g_string_equal(was, is))
        return false;
    cli_say("differs: %s was %s, and is %s", path, was->len ? was->str : "unknown",
            is->len ? is->str : "unknown");
    return true;
}

static void compare(json_t *then, json_t *now)
{
    static const char *const paths[] = {
        "device",          "device_uuid", "backend",   "compiler", "flags",   "benchmark_version",
        "kernel_revision", "variant",     "precision", "size",     "params",  "ranks",
        "resources",       "algorithm",   "fp_policy", "tuning",   "wrapper", "runtime_env",
    };
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        any |= say_difference(then, now, paths[i]);
    g_autoptr(json_t) env = json_object();
    json_object_update(env, value_at(then, "env"));
    json_object_update(env, value_at(now, "env"));
    for (void *at = json_object_iter(env); at; at = json_object_iter_next(env, at)) {
        g_autofree char *path = g_strconcat("env.", json_object_iter_key(at), NULL);
        any |= say_difference(then, now, path);
    }
    if (!any)
        cli_say("the device, the build and the recorded environment are the same");
}

void rerun_say_differences(json_t *record, const GPtrArray *lines)
{
    if (value_at(record, "value"))
        cli_say("the record had %.4g %s, on %s", json_number_value(value_at(record, "value")),
                field_text(record, "unit"), field_text(record, "time"));
    else
        cli_say("the record had no figure: %s", field_text(record, "reason"));
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(json_t) now = json_loads(lines->pdata[i], 0, NULL);
        if (json_equal(value_at(now, "model"), value_at(record, "model")) || i + 1 == lines->len) {
            compare(record, now);
            return;
        }
    }
}
