#include "bench/cli/vet.h"

#include "bench/cli/fields.h"
#include "bench/cli/offer.h"
#include "bench/cli/workers.h"

#include <string.h>

GPtrArray *vet_known_benchmarks(const GPtrArray *workers)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        FIELD_FOREACH (benchmark, ((Worker *)workers->pdata[i])->description, "benchmarks")
            cli_add_name(names, field_text(benchmark, "name"));
    return names;
}

static bool vet_benchmark(const GPtrArray *workers, const Value *benchmark, GError **error)
{
    g_autoptr(GPtrArray) known = vet_known_benchmarks(workers);
    if (g_ptr_array_find_with_equal_func(known, benchmark->text, g_str_equal, NULL))
        return true;
    g_autofree char *names = cli_join(known);
    return cli_fail(error, CLI_USAGE, "%s: unknown benchmark '%s'; there are %s", benchmark->origin,
                    benchmark->text, names);
}

static bool refuse(const GPtrArray *workers, const GPtrArray *benchmarks, const char *key,
                   const Value *value, GError **error)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    g_autoptr(GString) admitted = g_string_new(NULL);
    for (guint b = 0; b < benchmarks->len; b++) {
        const char *name = benchmarks->pdata[b];
        g_autoptr(GPtrArray) offers = workers_offers(workers, name);
        for (guint i = 0; i < offers->len; i++)
            FIELD_FOREACH (parameter, offers->pdata[i], "params")
                cli_add_name(parameters, field_text(parameter, "name"));
        g_autofree char *choices = offers->len ? offer_describe(offers, key) : NULL;
        if (choices)
            g_string_append_printf(admitted, "; %s takes %s", name, choices);
    }
    if (admitted->len)
        return cli_fail(error, CLI_USAGE, "%s: '%s' is not possible in any installed worker%s",
                        value->origin, value->text, admitted->str);
    g_autofree char *names = cli_join(parameters);
    return cli_fail(error, CLI_USAGE, "%s: unknown parameter; there are %s", value->origin, names);
}

static bool vet_value(const GPtrArray *workers, const GPtrArray *benchmarks, const char *key,
                      const Value *value, GError **error)
{
    for (guint b = 0; b < benchmarks->len; b++) {
        g_autoptr(GPtrArray) offers = workers_offers(workers, benchmarks->pdata[b]);
        for (guint i = 0; i < offers->len; i++) {
            g_autoptr(json_t) admitted = offer_admit(offers->pdata[i], key, value);
            if (admitted)
                return true;
        }
    }
    return refuse(workers, benchmarks, key, value, error);
}

bool vet_settings(const GPtrArray *workers, Settings *settings, const GPtrArray *benchmarks,
                  GError **error)
{
    SETTINGS_FOREACH (node, settings) {
        const char *key = g_tree_node_key(node);
        const GPtrArray *values = g_tree_node_value(node);
        for (guint i = 0; setting_find(key)->role == SETTING_WORK && i < values->len; i++)
            if (!vet_value(workers, benchmarks, key, values->pdata[i], error))
                return false;
    }
    return true;
}

bool vet_suite(const GPtrArray *workers, const Suite *suite, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < suite->entries->len; i++) {
        const SuiteEntry *entry = suite->entries->pdata[i];
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        cli_add_name(one, entry->benchmark->text);
        cli_add_name(all, entry->benchmark->text);
        if (!vet_benchmark(workers, entry->benchmark, error) ||
            !vet_settings(workers, entry->settings, one, error))
            return false;
    }
    return vet_settings(workers, suite->settings, all, error);
}
