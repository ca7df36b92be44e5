#include "bench/cli/commands.h"
#include "bench/cli/display.h"
#include "bench/cli/fields.h"
#include "bench/cli/offer.h"
#include "bench/cli/topology.h"
#include "bench/cli/vet.h"
#include "bench/cli/workers.h"

#include <string.h>

typedef struct {
    const char *name;
    void (*fill)(json_t *rows, const GPtrArray *workers);
    const Column *columns;
} Topic;

static json_t *joined(const GPtrArray *names)
{
    g_autofree char *text = cli_join(names);
    return json_string(text);
}

// What any worker admits for a setting of a benchmark, as a row.
static json_t *setting_row(const GPtrArray *offers, const char *key)
{
    g_autofree char *values = offer_describe(offers, key);
    return json_pack("{ss ss?}", "setting", key, "values", values);
}

static json_t *text_of(const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_text(text, json_is_null(value) ? NULL : value);
    return json_string(text->str);
}

static void add_parameter_rows(json_t *rows, const GPtrArray *offers)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < offers->len; i++)
        FIELD_FOREACH (parameter, offers->pdata[i], "params") {
            const char *name = field_text(parameter, "name");
            if (!g_hash_table_add(seen, (char *)name))
                continue;
            g_autofree char *key = g_strconcat(SETTINGS_PARAMETER, name, NULL);
            json_t *row = setting_row(offers, key);
            json_object_update_new(row, json_pack("{ss+ so ss}", "setting", "set ", name, "default",
                                                  text_of(json_object_get(parameter, "default")),
                                                  "help", field_text(parameter, "help")));
            json_array_append_new(rows, row);
        }
}

static void add_benchmark(json_t *rows, const GPtrArray *workers, const char *name)
{
    g_autoptr(GPtrArray) offers = workers_offers(workers, name);
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        if (worker_benchmark(workers->pdata[i], name))
            cli_add_name(models, ((Worker *)workers->pdata[i])->model);
    const json_t *first = offers->pdata[0];
    g_autoptr(json_t) own =
        json_pack("[{ss so} o o o {ss ss so} o]", "setting", "model", "values", joined(models),
                  setting_row(offers, "kernel"), setting_row(offers, "variant"),
                  setting_row(offers, "precision"), "setting", "size", "values",
                  field_text(first, "size_meaning"), "default",
                  text_of(json_object_get(first, "default_size")), setting_row(offers, "ranks"));
    add_parameter_rows(own, offers);
    for (size_t i = 0; i < json_array_size(own); i++)
        json_object_update_new(
            json_array_get(own, i),
            json_pack("{ss ss}", "benchmark", name, "summary", field_text(first, "summary")));
    json_array_extend(rows, own);
}

static void fill_benchmarks(json_t *rows, const GPtrArray *workers)
{
    g_autoptr(GPtrArray) names = vet_known_benchmarks(workers);
    for (guint i = 0; i < names->len; i++)
        add_benchmark(rows, workers, names->pdata[i]);
}

static void fill_models(json_t *rows, const GPtrArray *workers)
{
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        const json_t *said = worker->description;
        json_array_append_new(
            rows, json_pack("{ss ss ss sO? sO? sO? sO? si ss?}", "worker", worker->name, "model",
                            worker->model, "target", worker->target, "backend",
                            json_object_get(said, "backend"), "compiler",
                            json_object_get(said, "compiler"), "flags",
                            json_object_get(said, "flags"), "mpi", json_object_get(said, "mpi"),
                            "devices", (int)json_array_size(json_object_get(said, "devices")),
                            "unavailable", worker->unavailable));
    }
}

static json_t *device_row(const GPtrArray *workers, const char *target, json_t *device,
                          size_t number)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        if (strcmp(worker->target, target) == 0 && worker_device(worker, device))
            cli_add_name(models, worker->model);
    }
    json_t *row =
        json_pack("{ss si so}", "target", target, "device", (int)number, "models", joined(models));
    json_int_t bytes = field_whole(device, "memory_bytes");
    if (bytes)
        json_object_set_new(row, "memory_mib", json_integer(bytes >> 20));
    json_object_update_missing(row, device);
    return row;
}

static void fill_devices(json_t *rows, const GPtrArray *workers)
{
    g_auto(GStrv) targets = g_strsplit(setting_find("target")->choices, "|", -1);
    for (char **target = targets; *target; target++) {
        g_autoptr(json_t) devices = workers_devices(workers, *target);
        for (size_t i = 0; i < json_array_size(devices); i++)
            json_array_append_new(rows,
                                  device_row(workers, *target, json_array_get(devices, i), i));
    }
    topology_describe(rows);
}

static void fill_suites(json_t *rows, G_GNUC_UNUSED const GPtrArray *workers)
{
    for (const ShippedSuite *shipped = suite_shipped; shipped->name; shipped++) {
        g_autoptr(Suite) suite = suite_load(shipped->name, NULL);
        json_array_append_new(rows, json_pack("{ss ss?}", "suite", shipped->name, "description",
                                              suite ? suite->description : NULL));
    }
}

#define SHOWN(name) {name, COLUMN_FIGURE, NULL}

static const Topic topics[] = {
    {"benchmarks", fill_benchmarks,
     (const Column[]){{"benchmark", COLUMN_SECTION, NULL},
                      {"summary", COLUMN_KEY, NULL},
                      SHOWN("setting"),
                      SHOWN("values"),
                      SHOWN("default"),
                      SHOWN("help"),
                      {0}}},
    {"models", fill_models,
     (const Column[]){SHOWN("model"),
                      SHOWN("target"),
                      SHOWN("compiler"),
                      SHOWN("worker"),
                      SHOWN("mpi"),
                      SHOWN("devices"),
                      {"unavailable", COLUMN_NOTE, NULL},
                      {"backend", COLUMN_HIDDEN, NULL},
                      {"flags", COLUMN_HIDDEN, NULL},
                      {0}}},
    {"devices", fill_devices,
     (const Column[]){{"target", COLUMN_SECTION, "target"},
                      SHOWN("device"),
                      SHOWN("name"),
                      {"kind", COLUMN_HIDDEN, NULL},
                      SHOWN("models"),
                      SHOWN("memory_mib"),
                      SHOWN("sockets"),
                      SHOWN("cores"),
                      SHOWN("smt"),
                      SHOWN("numa_domains"),
                      SHOWN("allowed_cpus"),
                      SHOWN("bus_id"),
                      SHOWN("near_socket"),
                      SHOWN("near_numa"),
                      SHOWN("near_cpus"),
                      SHOWN("uuid"),
                      {0}}},
    {"suites", fill_suites, (const Column[]){SHOWN("suite"), SHOWN("description"), {0}}},
};

static bool print_topics(const Topic *first, size_t count, Format format, GError **error)
{
    g_autoptr(GPtrArray) workers = first->fill == fill_suites
                                       ? g_ptr_array_new()
                                       : workers_find(WORKERS_DESCRIBE_LIMIT, error);
    for (const Topic *topic = first; workers && topic < first + count; topic++) {
        g_autoptr(json_t) rows = json_array();
        topic->fill(rows, workers);
        if (topic != first)
            display_separate();
        if (!display_rows(format, topic->columns, rows, error))
            return false;
    }
    g_autofree char *reasons =
        workers && count == 1 && first->fill == fill_devices ? workers_explain(workers) : NULL;
    if (reasons && *reasons)
        cli_say("these workers see no device:%s", reasons);
    return workers;
}

CliExit list_command(GOptionContext *context, char **arguments, GError **error)
{
    Format format = FORMAT_TABLE;
    display_add_option(context, &format, NULL);
    g_auto(GStrv) words = cli_parse(context, arguments, error);
    if (!words)
        return CLI_USAGE;
    if (!*words && display_for_people(format))
        return print_topics(topics, G_N_ELEMENTS(topics), format, error) ? CLI_DONE : CLI_USAGE;
    for (size_t i = 0; g_strv_length(words) == 1 && i < G_N_ELEMENTS(topics); i++)
        if (g_ascii_strcasecmp(*words, topics[i].name) == 0)
            return print_topics(&topics[i], 1, format, error) ? CLI_DONE : CLI_USAGE;
    cli_fail(error, CLI_USAGE, "list takes one of benchmarks, models, devices and suites");
    return CLI_USAGE;
}
