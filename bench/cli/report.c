#include "bench/cli/client.h"
#include "bench/cli/commands.h"
#include "bench/cli/display.h"
#include "bench/cli/fields.h"
#include "bench/cli/html.h"
#include "bench/cli/input.h"
#include "bench/cli/number.h"
#include "dataset/catalogue.h"
#include "dataset/view.h"

#include <string.h>

// Each of these is short for --where or --option with a fixed key.
static const struct {
    const char *name, *prefix, *help, *placeholder;
    bool filter, list;
} selectors[] = {
    {"benchmark", "benchmark=", "Only these benchmarks", "B,...", true, true},
    {"kernel", "kernel=", "Only these kernels", "K,...", true, true},
    {"model", "model=", "Only these models", "M,...", true, true},
    {"variant", "variant=", "Only these variants", "plain|tuned", true, true},
    {"precision", "precision=", "Only these precisions", "f32|f64", true, true},
    {"size", "size=", "Only these sizes", "N,...", true, true},
    {"ranks", "ranks=", "Only these rank counts", "N,...", true, true},
    {"device", "device=", "Only this device; repeat it for more", "NAME", true, false},
    {"run", "run=", "Only these runs", "UUID,...", true, true},
    {"since", "since=", "Only from this time", "TIME", true, false},
    {"until", "until=", "Only before this time", "TIME", true, false},
    {"label", "labels.", "Only with this label", "KEY=VALUE", true, false},
    {"where", "", "Only where any field has this value", "FIELD=VALUE", true, false},
    {"split", "split=", "Keep groups apart by any fields, or labels.KEY", "FIELD,...", false, true},
    {"option", "", "An option of the view", "KEY=VALUE", false, false},
};

typedef struct {
    char *view, *catalogue;
    GStrv files, baselines;
    Format format;
    bool html;
    gboolean unredacted;
    ClientOptions client;
    GPtrArray *filters, *view_options; // of "key=value"
} Options;

static void options_clear(Options *options)
{
    g_free(options->view);
    g_free(options->catalogue);
    g_strfreev(options->files);
    g_strfreev(options->baselines);
    client_options_clear(&options->client);
    g_ptr_array_unref(options->filters);
    g_ptr_array_unref(options->view_options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

// A size can be spelt as for `run`.
static char *make_pair(const char *prefix, const char *value)
{
    g_autofree char *pair = g_strconcat(prefix, value, NULL);
    int64_t size;
    if (g_str_has_prefix(pair, "size=") && number_parse_whole(pair + strlen("size="), &size))
        return g_strdup_printf("size=%lld", (long long)size);
    return g_steal_pointer(&pair);
}

static gboolean take_selector(const char *option, const char *text, void *data, GError **error)
{
    Options *options = data;
    size_t i = 0;
    while (strcmp(selectors[i].name, option + strlen("--")) != 0)
        i++;
    if (!*text || !(strchr(selectors[i].prefix, '=') || strchr(text, '=')))
        return cli_fail(error, CLI_USAGE, "%s: expected %s", option, selectors[i].placeholder);
    g_auto(GStrv) values = g_strsplit(text, ",", selectors[i].list ? -1 : 1);
    for (char **value = values; *value; value++)
        g_ptr_array_add(selectors[i].filter ? options->filters : options->view_options,
                        make_pair(selectors[i].prefix, *value));
    return true;
}

static bool parse(Options *options, GOptionContext *context, char **arguments, GError **error)
{
    g_autoptr(GString) summary = g_string_new(g_option_context_get_summary(context));
    g_string_append(summary, "\n\nViews:");
    const char *name;
    const char *help;
    for (size_t i = 0; (name = view_name_at(i, &help)); i++)
        g_string_append_printf(summary, "\n  %-11s  %s", name, help);
    g_option_context_set_summary(context, summary->str);
    GOptionEntry entries[4 + G_N_ELEMENTS(selectors) + 1] = {
        {"view", 0, 0, G_OPTION_ARG_STRING, &options->view, "The view (compare)", "VIEW"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->baselines,
         "Exit 1 on a regression against these records, and 4 if it cannot be excluded", "FILE"},
        {"catalogue", 0, 0, G_OPTION_ARG_FILENAME, &options->catalogue, CATALOGUE_HELP, "FILE"},
        {"no-redact", 0, 0, G_OPTION_ARG_NONE, &options->unredacted,
         "Keep host names and absolute paths in Markdown and HTML", nullptr},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++)
        entries[4 + i] = (GOptionEntry){
            selectors[i].name,       0, 0, G_OPTION_ARG_CALLBACK, take_selector, selectors[i].help,
            selectors[i].placeholder};
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, options, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    display_add_option(context, &options->format, &options->html);
    client_add_options(context, &options->client);
    options->files = cli_parse(context, arguments, error);
    if (!options->files)
        return false;
    if (!*options->files == !options->client.url)
        return cli_fail(error, CLI_USAGE, "report needs either files or --collector");
    if (options->view && !options->baselines != !!g_ascii_strcasecmp(options->view, "regression"))
        return cli_fail(error, CLI_USAGE,
                        "--baseline and --view regression go only with each other");
    if (options->catalogue && options->client.url)
        return cli_fail(
            error, CLI_USAGE,
            "a collector uses its own catalogue; give --catalogue to offbench-collector");
    return catalogue_extend(options->catalogue, error);
}

// Gives each pair to the view, and, if there is a `path`, adds it to the query there.
static bool apply(const GPtrArray *pairs, View *view, GString *path, GError **error)
{
    for (guint i = 0; i < pairs->len; i++) {
        g_auto(GStrv) pair = g_strsplit(pairs->pdata[i], "=", 2);
        if (!view_set(view, pair[0], pair[1], error))
            return false;
        if (path)
            client_append_query(path, pair[0], pair[1]);
    }
    return true;
}

// Sets `rows` if the collector works them out. With a baseline, which it does not have, the
// records come here.
static bool ask_collector(const Options *options, View *view, const char *path, ClientRows **rows,
                          GError **error)
{
    g_autoptr(Client) client = client_new(&options->client, error);
    if (!client)
        return false;
    if (!options->baselines)
        return (*rows = client_open_rows(client, path, error));
    g_autoptr(Spool) spool = client_create_spool();
    FILE *records = client_download(client, path, spool, error);
    return records &&
           input_read_stream(records, options->client.url, input_add_to_view, view, error);
}

// Fills the view, or else sets `rows`.
static bool load(const Options *options, View *view, const char *name, ClientRows **rows,
                 GError **error)
{
    g_autoptr(GString) path =
        g_string_ascii_down(g_string_new(options->baselines ? "records" : name));
    if (!apply(options->filters, view, path, error) ||
        !apply(options->view_options, view, options->baselines ? NULL : path, error))
        return false;
    if (options->baselines &&
        !input_read_all(options->baselines, input_add_baseline, view, &(InputCounts){0}, error))
        return false;
    if (options->client.url)
        return ask_collector(options, view, path->str, rows, error);
    return input_read_all(options->files, input_add_to_view, view, &(InputCounts){0}, error);
}

// The rows of the regression view, by outcome.
typedef struct {
    size_t regressed, inconclusive, with_ratio;
} GateCounts;

static void count_gate_row(GateCounts *counts, const json_t *row)
{
    counts->regressed += json_is_true(json_object_get(row, "regression"));
    counts->inconclusive += json_is_null(json_object_get(row, "regression"));
    counts->with_ratio += json_is_number(json_object_get(row, "ratio"));
}

// Prints `rows`, or else the view's own as they are worked out.
static bool print(Printer *printer, View *view, ClientRows *rows, GateCounts *counts,
                  GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool printed = true;
    while (printed) {
        g_autoptr(json_t) row = rows ? client_next_row(rows, error) : view_next(view);
        if (!row)
            break;
        count_gate_row(counts, row);
        printer_add(printer, text, row);
        if (text->len >= BUFSIZ) {
            printed = cli_print(text, error);
            g_string_truncate(text, 0);
        }
    }
    printer_end(printer, text);
    return printed && !*error && cli_print(text, error);
}

static CliExit check_regressions(size_t row_count, GateCounts counts, GError **error)
{
    if (!row_count) {
        cli_fail(error, CLI_USAGE, "no records are left to compare with the baseline");
        return CLI_USAGE;
    }
    if (counts.regressed)
        cli_say("%zu regression(s) against the baseline", counts.regressed);
    if (counts.inconclusive)
        cli_say("%zu of %zu row(s) are inconclusive: see their caveats, and measure more rounds or "
                "exclude them with a filter",
                counts.inconclusive, row_count);
    if (counts.regressed)
        return CLI_REGRESSION;
    if (!counts.inconclusive && !counts.with_ratio)
        cli_say("every record was skipped, so nothing was compared with the baseline");
    return counts.inconclusive || !counts.with_ratio ? CLI_UNAVAILABLE : CLI_DONE;
}

static bool can_read_twice(char **files)
{
    for (; *files; files++)
        if (!g_file_test(*files, G_FILE_TEST_IS_REGULAR))
            return false;
    return true;
}

static CliExit report(const Options *options, const char *name, GError **error)
{
    g_autoptr(View) view = view_new(name, error);
    g_autoptr(ClientRows) rows = nullptr;
    if (!view || !load(options, view, name, &rows, error))
        return CLI_USAGE;
    Printer printer = {options->format, view_columns(view), .unredacted = options->unredacted};
    GateCounts counts = {0};
    if (!print(&printer, view, rows, &counts, error))
        return CLI_USAGE;
    bool empty = !printer.count;
    if (empty && !options->view && strcmp(name, "compare") == 0 &&
        display_for_people(options->format) && can_read_twice(options->files)) {
        cli_say("there is nothing to compare, so this is the summary");
        return report(options, "summary", error);
    }
    if (options->baselines)
        return check_regressions(printer.count, counts, error);
    if (empty)
        cli_say("no records give a row of the view %s", name);
    return CLI_DONE;
}

static CliExit report_html(const Options *options, GError **error)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    g_ptr_array_extend(settings, options->filters, NULL, NULL);
    g_ptr_array_extend(settings, options->view_options, NULL, NULL);
    HtmlRequest request = {options->files, &options->client, settings,
                           options->baselines ? "regression" : options->view,
                           .redact = !options->unredacted};
    return html_report(&request, error) ? CLI_DONE : CLI_USAGE;
}

CliExit report_command(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(Options) options = {.filters = g_ptr_array_new_with_free_func(g_free),
                               .view_options = g_ptr_array_new_with_free_func(g_free)};
    if (!parse(&options, context, arguments, error))
        return CLI_USAGE;
    if (options.html)
        return report_html(&options, error);
    const char *usual = options.baselines ? "regression" : "compare";
    return report(&options, options.view ? options.view : usual, error);
}
