#include "bench/cli/measure.h"

#include "bench/cli/channel.h"
#include "bench/cli/compose.h"
#include "bench/cli/external_output.h"
#include "bench/cli/fields.h"
#include "bench/cli/mpi_probe.h"
#include "bench/cli/process.h"
#include "bench/cli/stop.h"
#include "dataset/record.h"
#include "dataset/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { LONGEST_REASON = 1000, LONGEST_RELAYED = 1 << 16, MOST_TRANSCRIBED = 64 << 20 };

typedef struct {
    const Task *task;
    Results *results;
    bool profiled;
    json_t *stamp;
    json_t *shared;    // what the worker said for every later record
    json_t *remaining; // the kernels without a record, as keys
    char *fault;       // the first breach of the contract
    char *last_words;
    GString *transcript; // of an external program, whose output is its report; else null
    bool any_bad;
    bool disk_full; // standard error has said so
} Measurement;

typedef void (*LineTaker)(Measurement *measurement, const char *line, size_t length);

static void announce(const Measurement *measurement, const char *status, const char *reason)
{
    g_autofree char *work = job_describe(measurement->task->job);
    cli_say_once("%s: %s in %s: %s", status, work, measurement->task->job->placement.worker->name,
                 reason);
}

static void note_fault(Measurement *measurement, const char *what, const char *detail)
{
    if (!measurement->fault)
        measurement->fault = g_strconcat(what, detail, NULL);
}

// Saves the record if it is valid, by the rules that its readers will apply.
static bool save(Measurement *measurement, const char *kernel, json_t *reported)
{
    g_autoptr(json_t) record =
        compose_record(measurement->stamp, measurement->task->job, kernel, reported);
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_json(text, record);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) parsed = record_parse(text->str, text->len, &error);
    if (!parsed) {
        note_fault(measurement, "gave an invalid result: ", error->message);
        return false;
    }
    const char *status = field_text(record, "status");
    if (strcmp(status, "ok") != 0) {
        measurement->any_bad = true;
        announce(measurement, status, field_text(record, "reason"));
    }
    results_add(measurement->results, text->str, status);
    measurement->results->disturbed += *field_text(record, "disturbed") != '\0';
    json_object_del(measurement->remaining, kernel);
    return true;
}

static bool save_with_shared(Measurement *measurement, const char *kernel, json_t *own)
{
    g_autoptr(json_t) reported = json_copy(measurement->shared);
    compose_overlay(reported, own);
    return save(measurement, kernel, reported);
}

static void take_report(Measurement *measurement, const char *line, size_t length)
{
    g_autoptr(json_t) fields = json_loadb(line, length, 0, NULL);
    const char *kernel = field_text(fields, "kernel");
    if (!json_is_object(fields))
        note_fault(measurement, "wrote a line that is not a JSON object", NULL);
    else if (!json_object_get(fields, "kernel"))
        compose_overlay(measurement->shared, fields);
    else if (!json_object_get(measurement->remaining, kernel))
        note_fault(measurement, "gave a result that was not awaited: ", kernel);
    else
        save_with_shared(measurement, kernel, fields);
}

// Whole lines only, and marked, so that a log's records stay whole and recognisable.
static void relay(Measurement *measurement, const char *line, size_t length)
{
    cli_clear_status();
    const char *name = measurement->task->job->placement.worker->name;
    g_autofree char *text = g_utf8_make_valid(line, (gssize)length);
    g_autofree char *escaped = text_escape_controls(text);
    if (measurement->profiled)
        fprintf(stderr, "%s\n", escaped);
    else
        fprintf(stderr, "%s: %s\n", name, escaped);
    if (measurement->transcript)
        g_string_append_c(g_string_append(measurement->transcript, text), '\n');
}

static bool mentions_full_disk(const char *text)
{
    return strstr(text, strerror(ENOSPC)) || strstr(text, strerror(EDQUOT)) ||
           strstr(text, strerror(EFBIG));
}

static void relay_error(Measurement *measurement, const char *line, size_t length)
{
    relay(measurement, line, length);
    g_autofree char *text = g_strndup(line, length);
    measurement->disk_full |= mentions_full_disk(text);
    g_autofree char *words = cli_last_line(text);
    if (*words) {
        g_free(measurement->last_words);
        measurement->last_words = g_steal_pointer(&words);
    }
}

// Consumes the whole lines of `text`, and with `all` the rest too.
static void take_lines(Measurement *measurement, GString *text, bool all, LineTaker take)
{
    size_t start = 0;
    while (start < text->len) {
        const char *end = memchr(text->str + start, '\n', text->len - start);
        if (!end && !all)
            break;
        size_t length = (end ? (size_t)(end - text->str) : text->len) - start;
        if (length)
            take(measurement, text->str + start, length);
        start += length + 1;
    }
    g_string_erase(text, 0, (gssize)MIN(start, text->len));
}

static void follow(Measurement *measurement, Process *process, Channel *channel)
{
    while (!process->ended) {
        process_watch(&process, 1);
        GString *output = process->text[PROCESS_OUTPUT];
        GString *errors = process->text[PROCESS_ERRORS];
        take_lines(measurement, output, process->ended || output->len > LONGEST_RELAYED, relay);
        take_lines(measurement, errors, process->ended || errors->len > LONGEST_RELAYED,
                   relay_error);
        if (!channel_receive(channel)) {
            note_fault(measurement, "wrote too much to its channel", NULL);
            process_stop(process);
        }
        if (measurement->transcript && measurement->transcript->len > MOST_TRANSCRIBED) {
            note_fault(measurement, "printed more than 64 MiB", NULL);
            process_stop(process);
        }
        take_lines(measurement, channel->unread, process->ended, take_report);
    }
}

// Null if the worker kept to its contract.
static char *explain_ending(const Measurement *measurement, const Process *process)
{
    g_autofree char *ending = process_explain(process);
    if (!ending && !measurement->fault && !json_object_size(measurement->remaining))
        return NULL;
    g_autoptr(GString) text =
        g_string_new(measurement->transcript ? "the program " : "the worker ");
    if (measurement->fault)
        g_string_append_printf(text, "%s%s", measurement->fault, ending ? ", and " : "");
    g_string_append(text, ending ? ending : measurement->fault ? "" : "ended without a result");
    if (measurement->last_words)
        g_string_append_printf(text, ": %s", measurement->last_words);
    if (field_whole(measurement->task->job->request, "ranks") > 1 && !measurement->transcript &&
        !json_object_size(measurement->shared))
        g_string_append(text, "; no rank reported, so is the launcher of the same MPI as "
                              "liboffbench-mpi.so, and does rank 0 see the results' folder?");
    return g_strdup(text->str);
}

static void save_remaining(Measurement *measurement, const char *status, const char *reason,
                           bool interrupted)
{
    g_autofree char *brief = g_utf8_make_valid(reason, (gssize)MIN(strlen(reason), LONGEST_REASON));
    g_autoptr(json_t) outcome = json_pack("{ss ss}", "status", status, "reason", brief);
    if (interrupted && strcmp(status, "failed") == 0)
        json_object_set_new(outcome, "interrupted", json_true());
    FIELD_FOREACH (kernel, measurement->task->job->request, "kernels") {
        const char *name = json_string_value(kernel);
        // What the worker shared can itself be invalid.
        if (json_object_get(measurement->remaining, name) &&
            !save_with_shared(measurement, name, outcome) && !save(measurement, name, outcome))
            announce(measurement, "failed, with no valid record", measurement->fault);
    }
}

// Only a program that ended well and proved its success has any figure.
static void take_transcript(Measurement *measurement, const Process *process)
{
    const Worker *worker = measurement->task->job->placement.worker;
    const char *output = measurement->transcript->str;
    if (process->status || process->stopping)
        return;
    g_autofree char *fault =
        external_check_output(worker->external, measurement->task->job->request, output);
    if (fault) {
        note_fault(measurement, fault, NULL);
        g_clear_pointer(&measurement->last_words, g_free);
        return;
    }
    for (size_t i = 0; i < json_array_size(measurement->task->kernels); i++) {
        const char *kernel = json_string_value(json_array_get(measurement->task->kernels, i));
        g_autoptr(json_t) result =
            external_read_result(worker->external, measurement->task->job->request, kernel, output);
        save_with_shared(measurement, kernel, result);
    }
}

static void conclude(Measurement *measurement, const Process *process)
{
    if (measurement->transcript)
        take_transcript(measurement, process);
    g_autofree char *problem = explain_ending(measurement, process);
    const char *status = field_text(measurement->shared, "status");
    const char *reason = field_text(measurement->shared, "reason");
    bool gave_up = *reason && (!strcmp(status, "failed") || !strcmp(status, "skipped"));
    bool unavailable = process->status == W_EXITCODE(CLI_UNAVAILABLE, 0) && !process->stopping &&
                       !measurement->transcript;
    if (gave_up)
        save_remaining(measurement, status, reason, mentions_full_disk(reason));
    else if (problem)
        save_remaining(measurement, unavailable ? "skipped" : "failed", problem,
                       measurement->disk_full || process_was_killed(process));
    if (problem && !measurement->any_bad) {
        announce(measurement, "failed after its last result", problem);
        measurement->results->unclean_exit = true;
    }
}

// A scheduler signals every process of a job, and the worker's turn can come before this one's.
static void allow_for_stop(const Process *process, const Job *job)
{
    bool launched = field_whole(job->request, "ranks") > 1; // a launcher makes a signal a code
    if (!process->stopping &&
        (launched ? process->status != 0 : process->status == W_EXITCODE(0, SIGTERM)))
        g_usleep(G_USEC_PER_SEC / 5);
}

bool measure(const Task *task, const json_t *run_stamp, const Launch *launch, Results *results,
             GError **error)
{
    // Beside the results, a rank 0 on another node can reach the channel.
    g_autofree char *folder =
        results->sink->regular ? g_path_get_dirname(results->sink->path) : NULL;
    g_autoptr(Channel) channel = channel_new(folder, error);
    if (!channel)
        return false;
    g_auto(GStrv) command =
        launch_command(launch, task->job, task->round, task->kernels, channel->path,
                       mpi_probe_verify_device_buffers(launch, task->job));
    g_auto(GStrv) environment = launch_environment(task->job);
    g_autoptr(Process) process = process_start(command, environment, task->job->timeout, error);
    if (!process)
        return false;
    g_autoptr(json_t) stamp = compose_job(run_stamp, task->job, task->round);
    g_autoptr(json_t) shared = json_object();
    g_autoptr(json_t) remaining = json_object();
    for (size_t i = 0; i < json_array_size(task->kernels); i++)
        json_object_set(remaining, json_string_value(json_array_get(task->kernels, i)),
                        json_true());
    g_autoptr(GString) transcript =
        task->job->placement.worker->external ? g_string_new(NULL) : NULL;
    Measurement measurement = {.task = task,
                               .results = results,
                               .profiled = launch->wrapper,
                               .stamp = stamp,
                               .shared = shared,
                               .transcript = transcript,
                               .remaining = remaining};
    follow(&measurement, process, channel);
    allow_for_stop(process, task->job);
    if (!stop_count())
        conclude(&measurement, process);
    g_free(measurement.fault);
    g_free(measurement.last_words);
    return true;
}
