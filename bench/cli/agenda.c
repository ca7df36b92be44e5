#include "bench/cli/agenda.h"

#include "bench/cli/external.h"
#include "bench/cli/vet.h"

#include <string.h>

#define DEFAULT_SUITE "quick"

void order_add_options(GOptionContext *context, Order *order)
{
    const GOptionEntry entries[] = {
        {"suite", 0, 0, G_OPTION_ARG_FILENAME, &order->suite,
         "From `list suites`, or a YAML file (" DEFAULT_SUITE ")", "NAME|FILE"},
        {0},
    };
    order->settings = settings_new();
    g_option_context_set_main_group(context, settings_options(order->settings));
    g_option_context_add_main_entries(context, entries, NULL);
}

void order_clear(Order *order)
{
    g_clear_pointer(&order->benchmarks, g_strfreev);
    g_clear_pointer(&order->suite, g_free);
    g_clear_pointer(&order->settings, g_tree_unref);
}

void agenda_free(Agenda *agenda)
{
    g_clear_pointer(&agenda->matrix, matrix_free);
    g_clear_pointer(&agenda->workers, g_ptr_array_unref);
    g_clear_pointer(&agenda->settings, g_tree_unref);
    g_clear_pointer(&agenda->suite, suite_free);
    g_free(agenda);
}

static Suite *suite_for(const Order *order, GError **error)
{
    if (order->suite || !*order->benchmarks)
        return suite_load(order->suite ? order->suite : DEFAULT_SUITE, error);
    Suite *suite = suite_new();
    for (char **name = order->benchmarks; *name; name++)
        suite_add_entry(suite, value_new(*name, "run"));
    return suite;
}

// The names of the benchmarks that will run: those asked for, or else all of the suite's.
static GPtrArray *choose_benchmarks(const Agenda *agenda, const Order *order, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < agenda->suite->entries->len; i++)
        cli_add_name(all, ((SuiteEntry *)agenda->suite->entries->pdata[i])->benchmark->text);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **name = order->benchmarks; *name; name++) {
        g_autofree char *lower = g_strstrip(g_ascii_strdown(*name, -1));
        guint index;
        if (!g_ptr_array_find_with_equal_func(all, lower, g_str_equal, &index)) {
            g_autofree char *names = cli_join(all);
            cli_fail(error, CLI_USAGE, "%s has no '%s', only %s", order->suite, *name, names);
            return NULL;
        }
        cli_add_name(chosen, all->pdata[index]);
    }
    return g_ptr_array_ref(chosen->len ? chosen : all);
}

// Values that no job took are an error if they are binding, and are otherwise only mentioned.
static bool check_used(Settings *settings, bool binding, GError **error)
{
    SETTINGS_FOREACH (node, settings) {
        const Setting *setting = setting_find(g_tree_node_key(node));
        const GPtrArray *values = g_tree_node_value(node);
        for (guint i = 0; setting_takes_list(setting) && i < values->len; i++) {
            const Value *value = values->pdata[i];
            if (value->used)
                continue;
            g_autofree char *text = g_strdup_printf(
                "%s: no worker that runs here takes '%s' with the other settings%s", value->origin,
                value->text, strcmp(setting->name, "ranks") ? "" : "; more than one needs MPI");
            if (binding)
                return cli_fail(error, CLI_UNAVAILABLE, "%s", text);
            cli_say_once("%s", text);
        }
    }
    return true;
}

// A user's suite must run whole, unless the command line picks from it. A shipped one adapts.
static bool is_binding(const Agenda *agenda, const Order *order)
{
    static const char *const pickers[] = {"model",     "compiler", "kernel", "variant",
                                          "precision", "ranks",    "set",    NULL};
    SETTINGS_FOREACH (node, order->settings)
        if (g_strv_contains(pickers, setting_find(g_tree_node_key(node))->name))
            return false;
    return !agenda->suite->shipped && !(order->suite && *order->benchmarks);
}

// If the entry gives any job, `layers` gains the settings that it ran under.
static bool add_entry(Agenda *agenda, const Order *order, const SuiteEntry *entry,
                      GPtrArray *layers, GError **error)
{
    g_autoptr(Settings) in_force = settings_new();
    settings_override(in_force, agenda->suite->settings);
    settings_override(in_force, entry->settings);
    settings_override(in_force, order->settings);
    const Value *name = entry->benchmark;
    bool added;
    g_autoptr(GPtrArray) workers = workers_for(agenda->workers, name->text);
    if (!matrix_add(agenda->matrix, workers, name->text, in_force, &added, error))
        return false;
    if (added) {
        g_ptr_array_add(layers, g_steal_pointer(&in_force));
        return true;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    settings_to_arguments(in_force, builder);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *joined = g_strjoinv(" ", arguments);
    g_autofree char *text =
        g_strdup_printf("no worker that runs here takes `%s%s%s`; see `offbench list`", name->text,
                        *joined ? " " : "", joined);
    if (is_binding(agenda, order) || (*order->benchmarks && !order->suite))
        return cli_fail(error, CLI_UNAVAILABLE, "%s: %s", name->origin, text);
    cli_say_once("%s: left out, since %s", name->origin, text);
    return true;
}

static bool expand(Agenda *agenda, const Order *order, GPtrArray *benchmarks, GError **error)
{
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < agenda->suite->entries->len; i++) {
        const SuiteEntry *entry = agenda->suite->entries->pdata[i];
        if (g_ptr_array_find_with_equal_func(benchmarks, entry->benchmark->text, g_str_equal,
                                             NULL) &&
            !add_entry(agenda, order, entry, layers, error))
            return false;
    }
    if (!check_used(order->settings, true, error))
        return false;
    for (guint i = 0; i < layers->len; i++)
        if (!check_used(layers->pdata[i], is_binding(agenda, order), error))
            return false;
    return agenda->matrix->jobs || cli_fail(error, CLI_UNAVAILABLE, "nothing is left to run");
}

static bool any_usable(const GPtrArray *workers, GError **error)
{
    for (guint i = 0; i < workers->len; i++)
        if (!((Worker *)workers->pdata[i])->unavailable)
            return true;
    g_autofree char *reasons = workers_explain(workers);
    return cli_fail(error, CLI_UNAVAILABLE, "no worker can run here:%s", reasons);
}

Agenda *agenda_make(const Order *order, GError **error)
{
    g_autoptr(Agenda) agenda = g_new0(Agenda, 1);
    agenda->matrix = matrix_new();
    agenda->settings = settings_new();
    agenda->suite = suite_for(order, error);
    g_autoptr(GPtrArray) benchmarks =
        agenda->suite ? choose_benchmarks(agenda, order, error) : NULL;
    if (!benchmarks)
        return NULL;
    settings_override(agenda->settings, agenda->suite->settings);
    settings_override(agenda->settings, order->settings);
    double limit = settings_seconds(agenda->settings, "timeout", WORKERS_DESCRIBE_LIMIT);
    agenda->workers = workers_find(limit, error);
    bool made = agenda->workers &&
                external_add_workers(agenda->workers, agenda->suite->external, error) &&
                any_usable(agenda->workers, error) &&
                (agenda->suite->shipped || vet_suite(agenda->workers, agenda->suite, error)) &&
                vet_settings(agenda->workers, order->settings, benchmarks, error) &&
                expand(agenda, order, benchmarks, error);
    return made ? g_steal_pointer(&agenda) : NULL;
}
