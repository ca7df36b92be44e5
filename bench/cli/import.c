#include "bench/cli/babelstream.h"
#include "bench/cli/commands.h"
#include "bench/cli/compose.h"
#include "bench/cli/fields.h"
#include "bench/cli/imported.h"
#include "bench/cli/input.h"
#include "bench/cli/number.h"
#include "bench/cli/results.h"

#include <string.h>

enum { MAX_BYTES = 256 << 20, MAX_REPORTED = 20 };

typedef struct {
    ImportOptions options;
    char *size, *output;
    GStrv labels;
    ClientOptions client;
    json_t *records; // by id, as their `text` and `status`, which is a fraction of their size
    GPtrArray *problems;
    json_t *file_names; // of the logs, as keys
} Import;

static void import_clear(Import *import)
{
    const ImportOptions *options = &import->options;
    char *texts[] = {options->device,   options->device_kind, options->model,     options->language,
                     options->compiler, options->flags,       options->precision, options->threads,
                     options->time,     import->size,         import->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    json_decref(options->labels);
    g_strfreev(import->labels);
    client_options_clear(&import->client);
    json_decref(import->records);
    json_decref(import->file_names);
    g_ptr_array_unref(import->problems);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

static bool check_options(Import *import, GError **error)
{
    ImportOptions *options = &import->options;
    char **texts[] = {&options->device, &options->model, &options->language, &options->compiler,
                      &options->flags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i] && !*g_strstrip(*texts[i]))
            g_clear_pointer(texts[i], g_free);
    int64_t number = 0;
    if (import->size && (!number_parse_whole(import->size, &number) || !number))
        return cli_fail(error, CLI_USAGE, "--size: expected a number of elements, such as 2^25");
    options->size = number;
    if (options->threads && (!number_parse_whole(options->threads, &number) || !number))
        return cli_fail(error, CLI_USAGE, "--threads: expected a positive integer");
    if (options->precision && strcmp(options->precision, "f32") != 0 &&
        strcmp(options->precision, "f64") != 0)
        return cli_fail(error, CLI_USAGE, "--precision: expected f32 or f64");
    if (options->time && !time_from_text(options->time, &number))
        return cli_fail(error, CLI_USAGE, "--time: expected a time such as 2026-03-14T09:26:53Z");
    if (options->device_kind && strcmp(options->device_kind, "gpu") != 0 &&
        strcmp(options->device_kind, "cpu") != 0)
        return cli_fail(error, CLI_USAGE, "--device-kind: expected gpu or cpu");
    g_autoptr(Settings) settings = settings_new();
    for (char **label = import->labels; label && *label; label++)
        if (!settings_take_option("--label", *label, settings, error))
            return false;
    options->labels = compose_labels(settings);
    return true;
}

#define TEXT(name, field, placeholder, help)                                                       \
    {name, 0, 0, G_OPTION_ARG_STRING, &import->field, help, placeholder}

static GStrv parse(Import *import, GOptionContext *context, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        TEXT("device", options.device, "NAME",
             "The device, for runs that name none or name it otherwise"),
        TEXT("device-kind", options.device_kind, "gpu|cpu", "If its name does not tell"),
        TEXT("model", options.model, "M", "The programming model, which CSV does not give"),
        TEXT("language", options.language, "NAME",
             "The language of a port, which CSV does not give"),
        TEXT("compiler", options.compiler, "TEXT", "Without it, no two runs pool"),
        TEXT("flags", options.flags, "TEXT", "The compiler's flags"),
        TEXT("size", size, "N", "The elements, where the log gives rounded megabytes or nothing"),
        TEXT("precision", options.precision, "f32|f64", "For a table without the lines above it"),
        TEXT("threads", options.threads, "N", "For runs on a CPU that do not state their threads"),
        TEXT("time", options.time, "TIME", "When it ran (the last date in the log before it)"),
        {"label", 0, 0, G_OPTION_ARG_STRING_ARRAY, &import->labels, "A tag for every record",
         "KEY=VALUE"},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &import->output,
         "Append the new records to this (" RESULTS_DEFAULT_FILE ")", "FILE"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
    client_add_options(context, &import->client);
    g_auto(GStrv) words = cli_parse(context, arguments, error);
    if (words && (g_strv_length(words) < 2 || g_ascii_strcasecmp(*words, "babelstream") != 0))
        cli_fail(error, CLI_USAGE, "import needs a format, which is babelstream, and then files");
    if (!import->output)
        import->output = g_strdup(RESULTS_DEFAULT_FILE);
    return !*error && check_options(import, error) ? g_steal_pointer(&words) : NULL;
}

static bool add_run(Import *import, json_t *run, const char *path, GError **error)
{
    g_autoptr(json_t) records = imported_create_records(run, &import->options, path, error);
    g_prefix_error(error, "%s:%lld: ", path, field_whole(run, "line"));
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        g_autoptr(GString) text = g_string_new(NULL);
        value_append_json(text, record);
        json_object_set(import->file_names, field_text(json_object_get(record, "source"), "file"),
                        json_true());
        json_object_update_missing_new(
            import->records, json_pack("{s{ss ss}}", field_text(record, "id"), "text", text->str,
                                       "status", field_text(record, "status")));
    }
    return records;
}

static bool add_log(Import *import, const char *path, GError **error)
{
    g_autoptr(GString) text = cli_read_file(path, MAX_BYTES, error);
    if (!text)
        return false;
    if (text->len > MAX_BYTES)
        return cli_fail(error, CLI_USAGE, "%s: larger than %d MiB", path, MAX_BYTES >> 20);
    guint reported = import->problems->len;
    json_int_t size = import->options.size;
    g_autoptr(json_t) defaults =
        json_pack("{so* ss*}", "elements", size ? json_sprintf("%lld", size) : nullptr, "precision",
                  import->options.precision);
    g_autoptr(json_t) runs =
        babelstream_read(text->str, text->len, path, defaults, import->problems);
    for (guint i = reported; i < MIN(import->problems->len, MAX_REPORTED); i++)
        cli_say("%s; it is left out", (char *)import->problems->pdata[i]);
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (!add_run(import, json_array_get(runs, i), path, error))
            return false;
    return json_array_size(runs) || import->problems->len > reported ||
           cli_fail(
               error, CLI_USAGE,
               "%s: has no output of BabelStream; expected UTF-8 text with the header "
               "'Function MBytes/sec', or CSV with the columns function and max_mbytes_per_sec",
               path);
}

typedef struct {
    Import *import;
    Results *results;
    json_t *earlier_runs; // that 0.1.0 imported from a log of the same name, with other ids
} Saving;

static bool handle_saved_record([[maybe_unused]] const char *name, const RecordLine *line,
                                void *data, [[maybe_unused]] GError **error)
{
    const Saving *saving = data;
    const json_t *record = line->record;
    const char *file = field_text(json_object_get(record, "source"), "file");
    if (json_object_del(saving->import->records, field_text(record, "id")) == 0)
        results_adopt(saving->results, line);
    else if (!strcmp(field_text(record, "action"), "retract"))
        json_object_del(saving->earlier_runs, field_text(record, "run"));
    else if (!value_at(record, "check") && json_object_get(saving->import->file_names, file))
        field_set_text(saving->earlier_runs, field_text(record, "run"), file);
    return true;
}

// Removes from `import->records` those that the output file has.
static bool skip_saved_records(Import *import, Results *results, GError **error)
{
    g_autoptr(json_t) earlier_runs = json_object();
    if (!input_read(import->output, handle_saved_record, &(Saving){import, results, earlier_runs},
                    &(InputCounts){0}, error))
        return false;
    const char *run;
    json_t *file;
    json_object_foreach (json_object_size(import->records) ? earlier_runs : nullptr, run, file)
        cli_say("warning: version 0.1.0 imported other records from a log named %s; if it is this "
                "log, run `offbench retract %s %s --reason reimported`",
                json_string_value(file), run, import->output);
    return true;
}

static CliExit save(Import *import, GError **error)
{
    g_autoptr(Client) client = import->client.url ? client_new(&import->client, error) : NULL;
    g_autoptr(Results) results = *error ? NULL : results_open(import->output, false, client, error);
    if (!results || (results->sink->regular && !skip_saved_records(import, results, error)))
        return CLI_USAGE;
    guint known = results->lines->len;
    const char *id;
    json_t *record;
    json_object_foreach (import->records, id, record)
        results_add(results, field_text(record, "text"), field_text(record, "status"));
    results_settle(results);
    if (results->unsaved) {
        cli_fail(error, CLI_USAGE, "%s", results->unsaved->message);
        return CLI_USAGE;
    }
    cli_say("%u record(s) added to %s, %u there already; %zu of them failed",
            results->lines->len - known, import->output, known, results->failed);
    return results_deliver(results) ? CLI_DONE : CLI_UNDELIVERED;
}

CliExit import_command(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(Import) import = {.records = json_object(),
                             .file_names = json_object(),
                             .problems = g_ptr_array_new_with_free_func(g_free)};
    g_auto(GStrv) words = parse(&import, context, arguments, error);
    if (!words)
        return CLI_USAGE;
    for (char **path = words + 1; *path; path++)
        if (!add_log(&import, *path, error))
            return CLI_USAGE;
    CliExit code = json_object_size(import.records) ? save(&import, error) : CLI_USAGE;
    if (import.problems->len)
        cli_say("%u row(s) or run(s) left out", import.problems->len);
    return import.problems->len ? CLI_USAGE : code;
}
