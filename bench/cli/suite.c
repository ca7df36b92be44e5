#include "bench/cli/suite.h"

#include "bench/cli/definition.h"

#include <string.h>

enum { MOST_ENTRIES = 1000 };

typedef struct {
    Settings *settings;
    const Setting *setting;
    const char *field;
} Slot;

static void entry_free(void *data)
{
    SuiteEntry *entry = data;
    g_clear_pointer(&entry->benchmark, value_free);
    g_tree_unref(entry->settings);
    g_free(entry);
}

Suite *suite_new(void)
{
    Suite *suite = g_new0(Suite, 1);
    suite->settings = settings_new();
    suite->entries = g_ptr_array_new_with_free_func(entry_free);
    return suite;
}

SuiteEntry *suite_add_entry(Suite *suite, Value *benchmark)
{
    SuiteEntry *entry = g_new(SuiteEntry, 1);
    *entry = (SuiteEntry){benchmark, settings_new()};
    g_ptr_array_add(suite->entries, entry);
    return entry;
}

void suite_free(Suite *suite)
{
    g_free(suite->description);
    json_decref(suite->external);
    g_tree_unref(suite->settings);
    g_ptr_array_unref(suite->entries);
    g_free(suite);
}

static bool read_value(const Pair *pair, void *data, GError **error)
{
    const Slot *slot = data;
    const char *text = pair_scalar(pair, error);
    return text &&
           settings_add(slot->settings, slot->setting, slot->field, text, pair->origin, error);
}

static bool read_values(const Pair *pair, Slot *slot, GError **error)
{
    return setting_takes_list(slot->setting) && pair_has_list(pair)
               ? pair_read_list(pair, read_value, slot, error)
               : read_value(pair, slot, error);
}

static bool read_field(const Pair *pair, void *data, GError **error)
{
    Slot *slot = data;
    slot->field = pair->text;
    return read_values(pair, slot, error);
}

static bool read_setting(const Pair *pair, Settings *settings, bool top, GError **error)
{
    Slot slot = {settings, strchr(pair->key, '.') ? NULL : setting_find(pair->key), NULL};
    if (!slot.setting) {
        g_autofree char *names = setting_names();
        return cli_fail(error, CLI_USAGE, "%s: unknown key; the keys here are %s, %s", pair->origin,
                        top ? "description, benchmarks, external" : "benchmark", names);
    }
    if (slot.setting->role == SETTING_RUN && !top)
        return cli_fail(error, CLI_USAGE, "%s: holds for the whole run; move it to the top level",
                        pair->origin);
    if (setting_is_keyed(slot.setting))
        return pair_read_mapping(pair, read_field, &slot, error);
    return read_values(pair, &slot, error);
}

static bool read_name(const Pair *pair, SuiteEntry *entry, GError **error)
{
    const char *name = pair_scalar(pair, error);
    entry->benchmark = name ? value_new(name, pair->origin) : NULL;
    return name;
}

static bool read_entry_key(const Pair *pair, void *data, GError **error)
{
    SuiteEntry *entry = data;
    return strcmp(pair->key, "benchmark") == 0 ? read_name(pair, entry, error)
                                               : read_setting(pair, entry->settings, false, error);
}

static bool read_entry(const Pair *pair, void *data, GError **error)
{
    Suite *suite = data;
    if (suite->entries->len == MOST_ENTRIES)
        return cli_fail(error, CLI_USAGE, "%s: more than %d entries", pair->origin, MOST_ENTRIES);
    SuiteEntry *entry = suite_add_entry(suite, NULL);
    if (pair->node->type == YAML_SCALAR_NODE)
        return read_name(pair, entry, error);
    if (!pair_read_mapping(pair, read_entry_key, entry, error))
        return false;
    return entry->benchmark ||
           cli_fail(error, CLI_USAGE, "%s: an entry needs 'benchmark: NAME'", pair->origin);
}

static bool read_top_key(const Pair *pair, void *data, GError **error)
{
    Suite *suite = data;
    if (strcmp(pair->key, "description") == 0) {
        suite->description = g_strdup(pair_scalar(pair, error));
        return suite->description;
    }
    if (strcmp(pair->key, "external") == 0) {
        suite->external = definition_read_all(pair, error);
        return suite->external;
    }
    return strcmp(pair->key, "benchmarks") == 0 ? pair_read_list(pair, read_entry, suite, error)
                                                : read_setting(pair, suite->settings, true, error);
}

static bool read_suite(const Pair *pair, void *data, GError **error)
{
    const Suite *suite = data;
    return pair_read_mapping(pair, read_top_key, data, error) &&
           (suite->entries->len ||
            cli_fail(error, CLI_USAGE, "%s: the key 'benchmarks' is missing", pair->origin));
}

static Suite *parse(const char *name, const char *text, size_t length, bool shipped, GError **error)
{
    g_autoptr(Suite) suite = suite_new();
    suite->shipped = shipped;
    Source source = {.name = name};
    if (!document_load(&source.document, name, text, length, error))
        return NULL;
    bool read = pair_read_root(&source, "suite", read_suite, suite, error);
    yaml_document_delete(&source.document);
    return read ? g_steal_pointer(&suite) : NULL;
}

Suite *suite_load(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const ShippedSuite *shipped = suite_shipped; shipped->name; shipped++) {
        if (g_ascii_strcasecmp(name, shipped->name) == 0)
            return parse(shipped->name, shipped->text, strlen(shipped->text), true, error);
        cli_add_name(names, shipped->name);
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(GString) text = cli_read_file(name, DOCUMENT_MOST_BYTES, &problem);
    if (text)
        return parse(name, text->str, text->len, false, error);
    g_autofree char *known = cli_join(names);
    cli_fail(error, CLI_USAGE, "--suite %s; the built-in suites are %s", problem->message, known);
    return NULL;
}
