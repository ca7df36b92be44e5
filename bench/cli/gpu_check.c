// The `gpu-check` command: its options, its choice of workers, and its exit code.
#include "bench/cli/gpu_check.h"

#include "bench/cli/commands.h"
#include "bench/cli/compose.h"
#include "bench/cli/fields.h"
#include "bench/cli/number.h"
#include "bench/cli/stop.h"
#include "dataset/catalogue.h"

#define DEFAULT_OUTPUT "gpu-check.jsonl"
#define DEFAULT_LIMIT 470
#define DEFAULT_SANITIZER_LIMIT 7200
#define SANITIZER "compute-sanitizer"

static void gpu_check_clear(GpuCheck *check)
{
    g_clear_pointer(&check->settings, g_tree_unref);
    g_strfreev(check->benchmarks);
    g_strfreev(check->sanitizer);
    g_clear_pointer(&check->placements, g_array_unref);
    g_clear_pointer(&check->workers, g_ptr_array_unref);
    json_decref(check->run_stamp);
    g_clear_pointer(&check->results, results_free);
    json_decref(check->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuCheck, gpu_check_clear)

static bool parse_sanitizer(GpuCheck *check, char *tool, GError **error)
{
    static const char *const tools[] = {"memcheck", "racecheck", "synccheck", "initcheck", nullptr};
    if (!g_strv_contains(tools, tool))
        return cli_fail(error, CLI_USAGE,
                        "--sanitize: '%.40s' is not memcheck, racecheck, synccheck or initcheck",
                        tool);
    // OpenMP's runtime makes calls that may fail, and a worker checks all of its own.
    check->sanitizer = g_strdupv((char *[]){SANITIZER, "--tool", tool, "--report-api-errors", "no",
                                            "--error-exitcode", "3", nullptr});
    return true;
}

static void add_placement_options(GOptionContext *context, Settings *settings)
{
    static const GOptionEntry entries[] = {
        {"model", 0, 0, G_OPTION_ARG_CALLBACK, settings_take_option, "Only these models (all)",
         "M,..."},
        {"compiler", 0, 0, G_OPTION_ARG_CALLBACK, settings_take_option,
         "Only these compilers (all)", "C,..."},
        {"target", 0, 0, G_OPTION_ARG_CALLBACK, settings_take_option,
         "Where to run (the first with a usable GPU)", "cpu|nvidia|amd"},
        {"device", 0, 0, G_OPTION_ARG_CALLBACK, settings_take_option,
         "The device, as `list devices` numbers it (0)", "I"},
        {},
    };
    GOptionGroup *group = g_option_group_new(nullptr, nullptr, nullptr, settings, nullptr);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
}

static bool parse_options(GpuCheck *check, GOptionContext *context, char **arguments, char **output,
                          GError **error)
{
    g_autofree char *tool = nullptr;
    g_autofree char *limit = nullptr;
    const GOptionEntry entries[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, output,
         "Append the results to this (" DEFAULT_OUTPUT ")", "FILE"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &limit,
         "Total time limit (" G_STRINGIFY(DEFAULT_LIMIT) "; " G_STRINGIFY(
             DEFAULT_SANITIZER_LIMIT) " with --sanitize)",
         "SECONDS"},
        {"sanitize", 0, 0, G_OPTION_ARG_STRING, &tool,
         "Only check, under " SANITIZER "'s memcheck, racecheck, synccheck or initcheck", "TOOL"},
        {},
    };
    add_placement_options(context, check->settings);
    g_option_context_add_main_entries(context, entries, nullptr);
    check->benchmarks = cli_parse(context, arguments, error);
    if (!check->benchmarks || (tool && !parse_sanitizer(check, tool, error)))
        return false;
    int64_t limit_seconds = tool ? DEFAULT_SANITIZER_LIMIT : DEFAULT_LIMIT;
    if (limit && (!number_parse_whole(limit, &limit_seconds) || limit_seconds < 1))
        return cli_fail(error, CLI_USAGE, "--limit: '%.40s' is not a positive integer of seconds",
                        limit);
    check->limit_seconds = (double)limit_seconds;
    for (const char **key = (const char *[]){"target", "device", nullptr}; *key; key++) {
        const GPtrArray *values = settings_values(check->settings, *key);
        if (values && values->len > 1)
            return cli_fail(error, CLI_USAGE, "--%s: gpu-check takes one value", *key);
    }
    return settings_take_option("--seconds", "0.05", check->settings, error) &&
           settings_take_option("--energy", "0", check->settings, error);
}

static bool validate_benchmarks(const GpuCheck *check, GError **error)
{
    for (char **name = check->benchmarks; *name; name++) {
        g_autoptr(GPtrArray) offers = workers_offers(check->workers, *name);
        if (!offers->len)
            return cli_fail(error, CLI_USAGE,
                            "no worker has a benchmark '%.40s'; see `offbench list`", *name);
    }
    return true;
}

// Unless --target was given, sets it to the first GPU target that has a usable worker.
static bool choose_target(GpuCheck *check, GError **error)
{
    for (guint i = 0; !settings_value(check->settings, "target") && i < check->workers->len; i++) {
        const Worker *worker = check->workers->pdata[i];
        if (!worker->unavailable && !worker_on_cpu(worker) &&
            !settings_take_option("--target", worker->target, check->settings, error))
            return false;
    }
    return true;
}

// A worker without a description counts, so that its failure is reported.
static bool has_chosen_benchmark(const GpuCheck *check, const Worker *worker)
{
    for (char **name = check->benchmarks; *name; name++)
        if (worker_benchmark(worker, *name))
            return true;
    return !*check->benchmarks || !worker->description;
}

static GPtrArray *select_workers(const GpuCheck *check)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < check->workers->len; i++) {
        Worker *worker = check->workers->pdata[i];
        if (placement_matches_worker(worker, check->settings) &&
            has_chosen_benchmark(check, worker) &&
            (settings_value(check->settings, "target") || !worker_on_cpu(worker)))
            g_ptr_array_add(selected, worker);
    }
    return selected;
}

static void add_start_entries(GpuCheck *check, const GPtrArray *selected)
{
    g_autofree char *time = time_to_text(g_get_real_time());
    g_autoptr(json_t) start =
        json_pack("{ss sO sf so*}", "time", time, "env", json_object_get(check->run_stamp, "env"),
                  "limit_seconds", check->limit_seconds, "sanitizer",
                  check->sanitizer ? field_list(check->sanitizer) : nullptr);
    gpu_check_add_entry(check, "start", start);
    for (guint i = 0; i < selected->len; i++) {
        const Worker *worker = selected->pdata[i];
        const json_t *description = worker->description;
        const char *status = !description ? "failed" : worker->unavailable ? "skipped" : "ok";
        g_autoptr(json_t) entry = json_object();
        field_set_text(entry, "worker", worker->name);
        field_set_text(entry, "status", status);
        field_set_text(entry, "reason", worker->unavailable);
        for (const char **key = (const char *[]){"compiler", "flags", "devices", nullptr}; *key;
             key++)
            json_object_set(entry, *key, json_object_get(description, *key));
        gpu_check_add_entry(check, "worker", entry);
    }
}

static bool place_workers(GpuCheck *check, const GPtrArray *selected, GError **error)
{
    const Value *target = settings_value(check->settings, "target");
    g_autofree char *reasons = workers_explain(selected);
    if (!target)
        return cli_fail(error, CLI_UNAVAILABLE, "no GPU to check:%s",
                        *reasons ? reasons : " no matching GPU worker was built");
    g_autofree char *sanitizer_path = g_find_program_in_path(SANITIZER);
    if (check->sanitizer && (!sanitizer_path || !g_str_equal(target->text, "nvidia")))
        return cli_fail(error, CLI_UNAVAILABLE,
                        "--sanitize needs an NVIDIA GPU, and " SANITIZER " on PATH");
    check->placements = placement_choose(check->workers, check->settings, error);
    if (!check->placements)
        return false;
    const Placement *first = &g_array_index(check->placements, Placement, 0);
    cli_say("checking %u worker(s) on %s device %d (%s), within %g s", check->placements->len,
            target->text, (int)first->number, field_text(first->device, "name"),
            check->limit_seconds);
    return true;
}

// Whether the worker had checks, and skipped none.
static bool is_fully_checked(const json_t *check_entries, const Worker *worker)
{
    bool has_check = false;
    size_t index;
    json_t *entry;
    json_array_foreach (check_entries, index, entry) {
        if (!g_str_equal(field_text(entry, "worker"), worker->name))
            continue;
        if (g_str_equal(field_text(entry, "status"), "skipped"))
            return false;
        has_check = true;
    }
    return has_check;
}

// Returns the models that have no fully checked worker. OpenMP and the native model are required
// even if they are not installed, unless --model or --compiler chose the workers.
static GPtrArray *find_unchecked_models(const GpuCheck *check, const GPtrArray *selected)
{
    GPtrArray *models = g_ptr_array_new();
    if (!settings_value(check->settings, "model") && !settings_value(check->settings, "compiler")) {
        cli_add_name(models,
                     target_get_native_model(settings_value(check->settings, "target")->text));
        cli_add_name(models, "omp");
    }
    for (guint i = 0; i < selected->len; i++)
        cli_add_name(models, ((Worker *)selected->pdata[i])->model);
    g_autoptr(json_t) entries = gpu_check_get_entries(check, "check");
    for (guint i = 0, position; i < selected->len; i++) {
        const Worker *worker = selected->pdata[i];
        if (is_fully_checked(entries, worker) &&
            g_ptr_array_find_with_equal_func(models, worker->model, g_str_equal, &position))
            g_ptr_array_remove_index(models, position);
    }
    return models;
}

// A failure outranks what could not run. One worker that cannot run is no fault, if another of
// its model can: a driver can be too old for the newest toolkit.
static CliExit get_exit_code(const GpuCheck *check, const GPtrArray *unchecked_models)
{
    CliExit code = unchecked_models->len ? CLI_UNAVAILABLE : CLI_DONE;
    size_t index;
    json_t *entry;
    json_array_foreach (check->entries, index, entry) {
        const char *kind = field_text(entry, "gpu_check"), *status = field_text(entry, "status");
        if (g_str_equal(status, "failed"))
            return CLI_FAILED;
        if (g_str_equal(status, "skipped") && !json_object_get(entry, "optional") &&
            (g_str_equal(kind, "timing") || g_str_equal(kind, "vendor")))
            code = CLI_UNAVAILABLE;
    }
    return code;
}

static CliExit finish_check(GpuCheck *check, const GPtrArray *selected, GError **error)
{
    Results *results = check->results;
    g_autoptr(GPtrArray) unchecked_models = find_unchecked_models(check, selected);
    CliExit code = get_exit_code(check, unchecked_models);
    double seconds = cli_now() - check->start_seconds;
    gpu_check_add_ratios(check);
    g_autoptr(json_t) end = json_pack("{si sf}", "exit_code", code, "seconds", seconds);
    if (!stop_count())
        gpu_check_add_entry(check, "end", end);
    results_settle(results);
    if (results->unsaved) {
        cli_fail(error, CLI_USAGE, "%s", results->unsaved->message);
        return CLI_USAGE;
    }
    if (!g_str_equal(results->sink->path, "-") && !gpu_check_print_report(check, error))
        return CLI_USAGE;
    for (guint i = 0; !stop_count() && i < unchecked_models->len; i++)
        cli_say("no %s worker can run here", (char *)unchecked_models->pdata[i]);
    const char *verdict = stop_count()         ? "was stopped"
                          : code == CLI_DONE   ? "passed"
                          : code == CLI_FAILED ? "FAILED"
                                               : "passed as far as it could run";
    cli_say("gpu-check %s, in %.0f s; its results are in %s", verdict, seconds,
            results->sink->path);
    return code;
}

CliExit gpu_check_command(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(GpuCheck)
        check = {.settings = settings_new(), .entries = json_array(), .start_seconds = cli_now()};
    g_autofree char *output = nullptr;
    if (!parse_options(&check, context, arguments, &output, error) ||
        !catalogue_extend(nullptr, error))
        return CLI_USAGE;
    check.workers = workers_find(check.limit_seconds / 2, error);
    if (!check.workers || !validate_benchmarks(&check, error) || !choose_target(&check, error))
        return CLI_USAGE;
    check.results = results_open(output ? output : DEFAULT_OUTPUT, false, nullptr, error);
    if (!check.results)
        return CLI_USAGE;
    stop_defer();
    g_autofree char *run_id = g_uuid_string_random();
    g_autoptr(json_t) invocation = json_pack("{ss}", "command", "gpu-check");
    check.run_stamp = compose_run(run_id, check.settings, invocation, nullptr);
    g_autoptr(GPtrArray) selected = select_workers(&check);
    add_start_entries(&check, selected);
    if (!place_workers(&check, selected, error) || !gpu_check_run_steps(&check, error))
        return CLI_UNAVAILABLE;
    return finish_check(&check, selected, error);
}
