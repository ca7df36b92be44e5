#include "bench/cli/worker_check.h"

#include "bench/cli/channel.h"
#include "bench/cli/fields.h"

#include <string.h>
#include <sys/wait.h>

constexpr size_t MAX_LISTED_FAILURES = 20;
constexpr size_t MAX_OUTPUT_BYTES = 4096;

static json_t *parse_lines(const char *text)
{
    json_t *lines = json_array();
    g_auto(GStrv) parts = g_strsplit(text, "\n", -1);
    for (char **part = parts; *part; part++) {
        g_autoptr(json_t) fields = json_loads(*part, 0, nullptr);
        if (**part)
            json_array_append(lines, json_is_object(fields) ? fields : json_null());
    }
    return lines;
}

json_t *worker_run_with_channel(char **command, double timeout_seconds, Process **process,
                                GError **error)
{
    g_autoptr(Channel) channel = channel_new(nullptr, error);
    if (!channel)
        return nullptr;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    cli_add_words(builder, command);
    g_strv_builder_add(builder, channel->path);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    *process = process_start(arguments, nullptr, timeout_seconds, error);
    if (!*process)
        return nullptr;
    while (!(*process)->ended) {
        process_watch(process, 1);
        if (!channel_receive(channel))
            process_stop(*process);
    }
    return parse_lines(channel->unread->str);
}

static const char *get_tail(const GString *text)
{
    return text->str + text->len - MIN(text->len, MAX_OUTPUT_BYTES);
}

json_t *worker_describe_exit(const Process *process)
{
    g_autofree char *ending = process_explain(process);
    if (!ending)
        return json_pack("{ss}", "status", "ok");
    bool is_skipped = process->status == W_EXITCODE(CLI_UNAVAILABLE, 0) && !process->stopping;
    json_t *result = json_pack("{ss}", "status", is_skipped ? "skipped" : "failed");
    g_autofree char *last_line = cli_last_line(process->text[PROCESS_ERRORS]->str);
    g_autofree char *reason = g_strconcat(ending, *last_line ? ": " : "", last_line, nullptr);
    field_set_text(result, "reason", reason);
    field_set_text(result, "stdout", get_tail(process->text[PROCESS_OUTPUT]));
    field_set_text(result, "stderr", get_tail(process->text[PROCESS_ERRORS]));
    return result;
}

// Sets the result's status, and its reason as "CASE: message" if `check_case` names a benchmark.
static void set_status(json_t *result, const char *status, const json_t *check_case,
                       const char *message)
{
    static const char *const keys[] = {"benchmark", "kernel", "variant",
                                       "precision", "size",   "params"};
    g_autoptr(GString) reason = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *value = value_at(check_case, keys[i]);
        if (!value || (json_is_object(value) && !json_object_size(value)))
            continue;
        g_string_append(reason, reason->len ? " " : "");
        g_string_append(reason, g_str_equal(keys[i], "size") ? "size=" : "");
        value_append_text(reason, value);
    }
    g_string_append_printf(reason, "%s%s", reason->len ? ": " : "", message);
    field_set_text(result, "reason", reason->str);
    field_set_text(result, "status", status);
}

static json_t *summarize_check(const json_t *lines, const Process *process)
{
    g_autoptr(json_t) current_case = json_object();
    g_autoptr(json_t) failures = json_array();
    json_int_t passed_count = 0, failed_count = 0;
    bool has_invalid_line = false;
    size_t index;
    json_t *line;
    json_array_foreach (lines, index, line) {
        if (json_is_null(line)) {
            has_invalid_line = true;
        } else if (!json_object_get(line, "kernel")) {
            json_object_update(current_case, line);
        } else if (g_str_equal(field_text(line, "status"), "ok")) {
            passed_count++;
        } else if ((size_t)failed_count++ < MAX_LISTED_FAILURES) {
            json_object_update_missing(line, current_case);
            json_array_append(failures, line);
        }
    }
    json_t *result = worker_describe_exit(process);
    json_object_update_new(result,
                           json_pack("{sI sI}", "passed", passed_count, "failed", failed_count));
    const json_t *first_failure = json_array_get(failures, 0);
    const char *fatal_reason = field_text(current_case, "reason");
    if (first_failure) {
        json_object_set(result, "failures", failures);
        set_status(result, "failed", first_failure, field_text(first_failure, "reason"));
    } else if (*fatal_reason) {
        bool is_skipped = g_str_equal(field_text(current_case, "status"), "skipped");
        set_status(result, is_skipped ? "skipped" : "failed", current_case, fatal_reason);
    } else if (*field_text(result, "reason")) {
        g_autofree char *status = g_strdup(field_text(result, "status"));
        set_status(result, status, current_case, field_text(result, "reason"));
    } else if (has_invalid_line || !passed_count) {
        set_status(result, "failed", nullptr,
                   has_invalid_line ? "wrote a line that is not a JSON object"
                                    : "exited without checking a kernel");
    }
    return result;
}

json_t *worker_check_run(const Worker *worker, const json_t *request, char **wrapper,
                         double timeout_seconds, GError **error)
{
    g_autofree char *request_text = field_key(request);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (wrapper)
        cli_add_words(builder, wrapper);
    cli_add_words(builder, (char *[]){worker->path, "check", request_text, nullptr});
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(Process) process = nullptr;
    g_autoptr(json_t) lines = worker_run_with_channel(command, timeout_seconds, &process, error);
    return lines ? summarize_check(lines, process) : nullptr;
}
