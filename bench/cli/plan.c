#include "bench/cli/commands.h"
#include "bench/cli/display.h"
#include "bench/cli/input.h"
#include "bench/cli/number.h"
#include "bench/cli/plan_model.h"
#include "dataset/view.h"

#include <math.h>
#include <string.h>

enum { MOST_PRODUCTS = 16 };
#define USUAL_KERNEL "peak/fma"

typedef enum {
    GPUS,
    CPU_PRICE,
    GPU_PRICE,
    BASE_WATTS,
    BASE_COST,
    GPU_OVERHEAD,
    RACKS,
    NODES,
    MEGAWATTS,
    ELECTRICITY,
    NUMBERS
} Number;

static const struct {
    const char *name, *placeholder, *help;
    double usual, least, most;
    bool whole;
} numbers[NUMBERS] = {
    [GPUS] = {"gpus", "N", "Model nodes with 0 to N GPUs (8)", 8, 0, 64, true},
    [CPU_PRICE] = {"cpu-price", "DOLLARS", "Instead of the catalogue's", NAN, 0, 1e9},
    [GPU_PRICE] = {"gpu-price", "DOLLARS", "Instead of the catalogue's", NAN, 0, 1e9},
    [BASE_WATTS] = {"base-watts", "W", "What the rest of a node draws (100)", 100, 0, 1e6},
    [BASE_COST] = {"base-cost", "DOLLARS", "What the rest of a node costs (3000)", 3000, 0, 1e9},
    [GPU_OVERHEAD] = {"gpu-overhead", "DOLLARS", "What each GPU adds beyond its price (2000)", 2000,
                      0, 1e9},
    [RACKS] = {"racks", "N", "Racks in the machine (1)", 1, 1, 1e6, true},
    [NODES] = {"nodes", "N", "Nodes in each rack (1)", 1, 1, 1e6, true},
    [MEGAWATTS] = {"megawatts", "MW", "What the machine draws (the sum of its nodes)", NAN, 0, 1e6},
    [ELECTRICITY] = {"electricity", "DOLLARS", "The price of a kWh (0.0638)", 0.0638, 0, 1e3},
};

typedef struct {
    GStrv cpus, gpus, filters, files;
    char *precision, *kernel, *catalogue;
    double number[NUMBERS];
    gboolean list;
    Format format;
    bool html;
} Options;

static void options_clear(Options *options)
{
    g_strfreev(options->cpus);
    g_strfreev(options->gpus);
    g_strfreev(options->filters);
    g_strfreev(options->files);
    g_free(options->precision);
    g_free(options->kernel);
    g_free(options->catalogue);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean take_number(const char *option, const char *text, void *data, GError **error)
{
    Number i = 0;
    while (strcmp(numbers[i].name, option + strlen("--")) != 0)
        i++;
    double *value = &((Options *)data)->number[i];
    if (number_parse_real(text, value) && *value >= numbers[i].least && *value <= numbers[i].most &&
        (!numbers[i].whole || *value == floor(*value)))
        return true;
    return cli_fail(error, CLI_USAGE, "%s: '%.40s' is not a %snumber from %.0f to %.0f", option,
                    text, numbers[i].whole ? "whole " : "plain ", numbers[i].least,
                    numbers[i].most);
}

static void add_options(GOptionContext *context, Options *options)
{
    const GOptionEntry entries[] = {
        {"cpu", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->cpus,
         "The node's CPU; repeat it to compare", "NAME"},
        {"gpu", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->gpus,
         "The node's GPU; repeat it to compare", "NAME"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &options->list, "Show the catalogue instead", NULL},
        {"catalogue", 0, 0, G_OPTION_ARG_FILENAME, &options->catalogue, CATALOGUE_HELP, "FILE"},
        {"precision", 0, 0, G_OPTION_ARG_STRING, &options->precision, "Of the rates (f64)",
         "f32|f64"},
        {"kernel", 0, 0, G_OPTION_ARG_STRING, &options->kernel,
         "Take the files' rates from this (" USUAL_KERNEL ")", "BENCHMARK/KERNEL"},
        {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->filters,
         "Only records where this holds", "FIELD=VALUE"},
        {0},
    };
    GOptionEntry numeric[NUMBERS + 1] = {0};
    for (Number i = 0; i < NUMBERS; i++) {
        options->number[i] = numbers[i].usual;
        numeric[i] = (GOptionEntry){.long_name = numbers[i].name,
                                    .arg = G_OPTION_ARG_CALLBACK,
                                    .arg_data = take_number,
                                    .description = numbers[i].help,
                                    .arg_description = numbers[i].placeholder};
    }
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, options, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, numeric, NULL);
    display_add_option(context, &options->format, &options->html);
}

static bool parse(Options *options, GOptionContext *context, char **arguments, GError **error)
{
    add_options(context, options);
    options->files = cli_parse(context, arguments, error);
    if (!options->files)
        return false;
    g_autofree char *typed = options->precision;
    options->precision = g_ascii_strdown(typed ? typed : "f64", -1);
    if (!g_strv_contains((const char *[]){"f32", "f64", NULL}, options->precision))
        return cli_fail(error, CLI_USAGE, "--precision: expected f32 or f64");
    if (!*options->files && (options->kernel || options->filters))
        return cli_fail(error, CLI_USAGE, "--kernel and --where choose among records; name a file");
    if (options->list && (options->cpus || options->gpus || *options->files || options->html))
        return cli_fail(error, CLI_USAGE, "--list takes no devices, files or --format html");
    if (!options->list && !options->cpus)
        return cli_fail(error, CLI_USAGE, "a node needs a --cpu; `offbench plan --list` has them");
    if (*options->files && !options->kernel)
        options->kernel = g_strdup(USUAL_KERNEL);
    return catalogue_extend(options->catalogue, error);
}

static json_t *read_efficiency(const Options *options, GError **error)
{
    g_autoptr(View) view = view_new("efficiency", NULL);
    g_autofree char *kernel = g_ascii_strdown(options->kernel, -1);
    g_auto(GStrv) names = g_strsplit(kernel, "/", 2);
    bool sound = (g_strv_length(names) == 2 ||
                  cli_fail(error, CLI_USAGE, "--kernel: expected a name such as stream/triad")) &&
                 view_set(view, "benchmark", names[0], error) &&
                 view_set(view, "kernel", names[1], error) &&
                 view_set(view, "precision", options->precision, error);
    for (char **filter = options->filters; sound && filter && *filter; filter++) {
        g_auto(GStrv) pair = g_strsplit(*filter, "=", 2);
        if (g_strv_length(pair) < 2 ||
            g_strv_contains((const char *[]){"benchmark", "kernel", "precision", NULL}, pair[0]))
            sound = cli_fail(error, CLI_USAGE,
                             "--where: expected FIELD=VALUE, for a field that --kernel and "
                             "--precision do not choose");
        else
            sound = view_set(view, pair[0], pair[1], error);
    }
    return sound &&
                   input_read_all(options->files, input_add_to_view, view, &(InputCounts){0}, error)
               ? view_rows(view)
               : NULL;
}

typedef struct {
    Part each[MOST_PRODUCTS];
    int count, with_rates;
} Parts;

// `efficiency` is null for the catalogue's peaks.
static bool choose_parts(Parts *parts, const Options *options, bool gpus, const json_t *efficiency,
                         GError **error)
{
    const char *kind = gpus ? "gpu" : "cpu";
    double price = options->number[gpus ? GPU_PRICE : CPU_PRICE];
    for (char **name = gpus ? options->gpus : options->cpus; name && *name; name++) {
        const Product *product = catalogue_choose(*name);
        if (!product || product->is_gpu != gpus)
            return cli_fail(error, CLI_USAGE,
                            "the catalogue has no %s named '%.80s'; see `offbench plan --list`, or "
                            "add it with --catalogue",
                            kind, *name);
        if (parts->count == MOST_PRODUCTS)
            return cli_fail(error, CLI_USAGE, "more than %d of --%s", MOST_PRODUCTS, kind);
        Part part = efficiency ? plan_part_as_measured(product, efficiency)
                               : plan_part_at_peak(product, options->precision);
        part.price = isnan(price) ? part.price : price;
        parts->with_rates += !isnan(part.gflops);
        parts->each[parts->count++] = part;
    }
    return true;
}

static json_t *make_rows(const Options *options, const Parts *cpus, const Parts *gpus)
{
    const double *number = options->number;
    Design design = {
        .base_watts = number[BASE_WATTS],
        .base_cost = number[BASE_COST],
        .gpu_overhead = number[GPU_OVERHEAD],
        .nodes = number[RACKS] * number[NODES],
        .megawatts = number[MEGAWATTS],
        .electricity = number[ELECTRICITY],
        .precision = options->precision,
        .kernel = options->kernel,
    };
    json_t *rows = json_array();
    for (const Part *cpu = cpus->each; cpu < cpus->each + cpus->count; cpu++) {
        if (!gpus->count)
            json_array_append_new(rows, plan_row(&design, cpu, NULL, 0));
        for (const Part *gpu = gpus->each; gpu < gpus->each + gpus->count; gpu++)
            for (int count = 0; count <= (int)number[GPUS]; count++)
                json_array_append_new(rows, plan_row(&design, cpu, gpu, count));
    }
    return rows;
}

static bool plan(const Options *options, GError **error)
{
    g_autoptr(json_t) efficiency = options->kernel ? read_efficiency(options, error) : NULL;
    Parts cpus = {0}, gpus = {0};
    if (*error || !choose_parts(&cpus, options, false, efficiency, error) ||
        !choose_parts(&gpus, options, true, efficiency, error))
        return false;
    if (efficiency && !cpus.with_rates && !gpus.with_rates)
        return cli_fail(error, CLI_USAGE, "no record counts the flops of %s in %s on these devices",
                        options->kernel, options->precision);
    g_autoptr(json_t) rows = make_rows(options, &cpus, &gpus);
    g_autoptr(json_t) curves = json_pack("{s{sO}}", "views", "plan", rows);
    return options->html ? display_page(curves, error)
                         : display_rows(options->format, plan_columns, rows, error);
}

CliExit plan_command(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    if (!parse(&options, context, arguments, error))
        return CLI_USAGE;
    if (!options.list)
        return plan(&options, error) ? CLI_DONE : CLI_USAGE;
    g_autoptr(json_t) rows = plan_catalogue_rows(options.precision);
    return display_rows(options.format, plan_catalogue_columns, rows, error) ? CLI_DONE : CLI_USAGE;
}
