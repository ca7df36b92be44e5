#include "bench/cli/commands.h"
#include "bench/cli/compose.h"
#include "bench/cli/fields.h"
#include "bench/cli/input.h"
#include "bench/cli/outcome.h"
#include "bench/cli/rerun.h"
#include "bench/cli/resume.h"
#include "bench/cli/run_lock.h"
#include "bench/cli/schedule.h"
#include "bench/cli/stop.h"
#include "dataset/catalogue.h"

#include <string.h>

typedef struct {
    Order order;
    ClientOptions client;
    char *output, *resume, *launcher, *wrapper;
    gboolean dry_run, print_records;
    Format format;
} Options;

// What is settled before anything is measured.
typedef struct {
    Launch launch;
    Client *client;
    Agenda *agenda;
    json_t *earlier; // the run that is resumed, if any
    json_t *pattern; // the record that is measured again, if any
    json_t *stamp;
    RoundPolicy policy;
    RunLock matrix_lock, run_lock;
} Run;

static void options_clear(Options *options)
{
    order_clear(&options->order);
    client_options_clear(&options->client);
    g_free(options->output);
    g_free(options->resume);
    g_free(options->launcher);
    g_free(options->wrapper);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void run_clear(Run *run)
{
    launch_clear(&run->launch);
    g_clear_pointer(&run->client, client_free);
    g_clear_pointer(&run->agenda, agenda_free);
    json_decref(run->earlier);
    json_decref(run->pattern);
    json_decref(run->stamp);
    run_lock_release(&run->run_lock);
    run_lock_release(&run->matrix_lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool parse(Options *options, GOptionContext *context, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run, "Show the matrix, and run nothing",
         NULL},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &options->output,
         "Append the records to this (" RESULTS_DEFAULT_FILE ")", "FILE"},
        {"resume", 0, 0, G_OPTION_ARG_FILENAME, &options->resume,
         "Finish the run in this file, or start it there", "FILE"},
        {"print-records", 0, 0, G_OPTION_ARG_NONE, &options->print_records,
         "Also write each record to standard output", NULL},
        {"launcher", 0, 0, G_OPTION_ARG_FILENAME, &options->launcher,
         "Starts the ranks, given -n N (mpirun)", "COMMAND"},
        {"wrap", 0, 0, G_OPTION_ARG_STRING, &options->wrapper, "Run each worker under a profiler",
         "COMMAND"},
        {0},
    };
    order_add_options(context, &options->order);
    g_option_context_add_main_entries(context, entries, NULL);
    display_add_option(context, &options->format, NULL);
    client_add_options(context, &options->client);
    options->order.benchmarks = cli_parse(context, arguments, error);
    if (!options->order.benchmarks)
        return false;
    if (options->resume && options->output && strcmp(options->resume, options->output) != 0)
        return cli_fail(error, CLI_USAGE, "--resume appends to its own file; leave out --output");
    if (!g_strcmp0(options->resume, "-"))
        return cli_fail(error, CLI_USAGE, "--resume needs a file that it can append to");
    if (!options->output)
        options->output = g_strdup(options->resume ? options->resume : RESULTS_DEFAULT_FILE);
    return true;
}

// Creates the agenda. `from_file` is set if the order came from the last run of the resumed file.
static bool create_agenda(Run *run, Options *options, bool *from_file, GError **error)
{
    Order *order = &options->order;
    if (options->resume && !*order->benchmarks && !order->suite) {
        g_autoptr(json_t) runs = resume_read(options->resume, error);
        const json_t *last = resume_find(runs, nullptr);
        if (!runs || (last && !resume_order(order, last, error)))
            return false;
        *from_file = last;
        if (!last)
            cli_say("%s has no run to finish; starting the default suite there", options->resume);
    }
    run->agenda = agenda_make(order, error);
    return run->agenda &&
           (!*from_file || resume_validate_agenda(order, run->agenda, options->resume, error));
}

static bool acquire_lock(RunLock *lock, const Options *options, const char *key, GError **error)
{
    const char *path = options->output;
    bool resumable = strcmp(path, "-") != 0 && (!g_file_test(path, G_FILE_TEST_EXISTS) ||
                                                g_file_test(path, G_FILE_TEST_IS_REGULAR));
    return options->dry_run || !resumable || run_lock_acquire(lock, path, key, error);
}

// The file is read under the matrix's lock, or two processes could each start the run.
static bool find_earlier_run(Run *run, const Options *options, json_t *invocation, bool from_file,
                             GError **error)
{
    if (!acquire_lock(&run->matrix_lock, options, field_text(invocation, "matrix"), error))
        return false;
    g_autoptr(json_t) runs = resume_read(options->resume, error);
    if (!runs)
        return false;
    run->earlier = json_incref(resume_find(runs, invocation));
    if (run->earlier)
        json_object_set(invocation, "seed", value_at(run->earlier, "invocation.seed"));
    else if (from_file)
        return cli_fail(error, CLI_USAGE,
                        "%s: its last run had other settings, workers or devices, or other runtime "
                        "variables; name a suite or a benchmark to start a new one",
                        options->resume);
    else if (json_object_size(runs))
        cli_say("%s has no run with these settings, runtime variables, workers and devices; "
                "starting one",
                options->resume);
    return true;
}

// Settles the matrix, and which run it belongs to.
static bool plan(Run *run, Options *options, GError **error)
{
    bool from_file = false;
    if (!create_agenda(run, options, &from_file, error))
        return false;
    g_autoptr(json_t) invocation =
        resume_invocation(&options->order, run->agenda, options->wrapper);
    if (options->resume && !find_earlier_run(run, options, invocation, from_file, error))
        return false;
    g_autofree char *id =
        run->earlier ? g_strdup(field_text(run->earlier, "run")) : g_uuid_string_random();
    run->stamp = compose_run(id, run->agenda->settings, invocation, options->wrapper);
    run->policy = round_policy_create(run->agenda->settings, options->wrapper);
    return acquire_lock(&run->run_lock, options, id, error);
}

typedef struct {
    const char *run;
    Schedule *schedule;
    Results *results; // null in a dry run
} Recall;

static bool recall_record(G_GNUC_UNUSED const char *name, const RecordLine *line, void *data,
                          G_GNUC_UNUSED GError **error)
{
    const Recall *recall = data;
    if (record_is_retraction(line->record) ||
        strcmp(field_text(line->record, "run"), recall->run) != 0)
        return true;
    if (!results_is_interrupted(line->record))
        schedule_add_record(recall->schedule, line->record);
    if (recall->results)
        results_adopt(recall->results, line);
    return true;
}

// Returns the first batch of tasks, after the records of earlier attempts in `path`.
static GArray *take_first_tasks(const Run *run, Schedule *schedule, const char *path,
                                Results *results, GError **error)
{
    Recall recall = {field_text(run->stamp, "run"), schedule, results};
    if (run->earlier && !input_read(path, recall_record, &recall, &(InputCounts){0}, error))
        return NULL;
    GArray *tasks = schedule_take_tasks(schedule);
    if (run->earlier)
        cli_say("resuming run %s: %u job(s) to go", field_text(run->stamp, "run"), tasks->len);
    return tasks;
}

// Returns whether the run can continue.
static bool measure_batch(const Run *run, Schedule *schedule, const GArray *tasks, Results *results,
                          GError **error)
{
    double start = cli_now();
    for (guint i = 0; i < tasks->len && !stop_count() && !results->unsaved; i++) {
        outcome_show_progress(tasks, i, start);
        guint first_new = results->lines->len;
        if (!measure(&g_array_index(tasks, Task, i), run->stamp, &run->launch, results, error))
            return false;
        results_settle(results);
        for (guint line = first_new; line < results->lines->len; line++) {
            g_autoptr(json_t) record = json_loads(results->lines->pdata[line], 0, nullptr);
            schedule_add_record(schedule, record);
        }
    }
    return !stop_count() && !results->unsaved;
}

static void measure_all(const Run *run, Results *results, GError **error)
{
    g_autoptr(Schedule) schedule = schedule_new(run->agenda->matrix, run->stamp, run->policy);
    g_autoptr(GArray) tasks = take_first_tasks(run, schedule, results->sink->path, results, error);
    while (tasks && tasks->len && measure_batch(run, schedule, tasks, results, error)) {
        g_array_unref(tasks);
        tasks = schedule_take_tasks(schedule);
    }
    if (results->unsaved && !*error)
        cli_fail(error, CLI_USAGE,
                 "%s; the run ends here, with its last records on standard output",
                 results->unsaved->message);
}

static CliExit execute(Run *run, const Options *options, GError **error)
{
    g_autoptr(Results) results =
        results_open(options->output, options->print_records, run->client, error);
    if (!results)
        return CLI_USAGE;
    stop_defer();
    measure_all(run, results, error);
    bool any_figure = results->measured;
    if (options->wrapper)
        cli_say("profiled records enter no comparison");
    else if (strcmp(options->output, "-") != 0 &&
             (any_figure || !display_for_people(options->format)))
        outcome_print_results(results->lines, options->format, *error ? NULL : error);
    if (run->pattern)
        rerun_say_differences(run->pattern, results->lines);
    if (!results->unsaved)
        cli_say("run %s: %u record(s) in %s, %zu failed, %zu skipped",
                field_text(run->stamp, "run"), results->lines->len, options->output,
                results->failed, results->skipped);
    if (results->disturbed)
        cli_say("%zu record(s) were disturbed; their `disturbed` field gives the cause",
                results->disturbed);
    if (stop_count() && results->sink->regular)
        cli_say("stopped; `offbench run --resume %s` finishes the run", options->output);
    bool delivered = results_deliver(results);
    outcome_warn_missing_models(run->agenda, results->lines);
    if (results->failed || results->unclean_exit)
        return CLI_FAILED;
    if (!delivered)
        return CLI_UNDELIVERED;
    return results->skipped ? CLI_UNAVAILABLE : CLI_DONE;
}

static CliExit run_or_rerun(GOptionContext *context, char **arguments, bool again, GError **error)
{
    g_auto(Options) options = {0};
    g_auto(Run) run = {0};
    if (!parse(&options, context, arguments, error) || !catalogue_extend(NULL, error) ||
        !launch_init(&run.launch, options.launcher, options.wrapper, error))
        return CLI_USAGE;
    run.pattern = again ? rerun_order(&options.order, error) : NULL;
    run.client = !*error && options.client.url ? client_new(&options.client, error) : NULL;
    if (*error || !plan(&run, &options, error))
        return CLI_USAGE;
    outcome_say_places(run.agenda->matrix);
    outcome_warn_missing_models(run.agenda, nullptr);
    if (!options.dry_run)
        return launch_check(&run.launch, run.agenda->matrix, error) ? execute(&run, &options, error)
                                                                    : CLI_UNAVAILABLE;
    g_autoptr(Schedule) schedule = schedule_new(run.agenda->matrix, run.stamp, run.policy);
    g_autoptr(GArray) tasks = take_first_tasks(&run, schedule, options.output, nullptr, error);
    if (!tasks || !outcome_print_matrix(run.agenda->matrix, options.format, error))
        return CLI_USAGE;
    cli_say("%zu job(s) a round, %d round(s): %u would run", run.agenda->matrix->jobs,
            run.policy.rounds, tasks->len);
    if (run.policy.until_narrow)
        cli_say("kernels whose interval is wide get up to %d rounds", run.policy.max_rounds);
    return CLI_DONE;
}

CliExit run_command(GOptionContext *context, char **arguments, GError **error)
{
    return run_or_rerun(context, arguments, false, error);
}

CliExit rerun_command(GOptionContext *context, char **arguments, GError **error)
{
    return run_or_rerun(context, arguments, true, error);
}
