#include "bench/cli/babelstream.h"

#include "bench/cli/babelstream_csv.h"
#include "bench/cli/babelstream_line.h"
#include "bench/cli/babelstream_rate.h"
#include "bench/cli/fields.h"
#include "bench/cli/log_date.h"
#include "dataset/log_prefix.h"

#include <string.h>

constexpr size_t MAX_LINE_BYTES = 4000;
constexpr size_t MAX_RUNS = 20000;
constexpr size_t CLASSIC_KERNEL_COUNT = 5;

typedef struct {
    const char *name;
    json_int_t line;
    const json_t *defaults;
    GPtrArray *problems;
    json_t *runs;
    json_t *latest_runs;       // by task
    GString *task;             // of the current line
    GString *date, *timestamp; // the last ones in the log
    bool keeps_date;           // `date` is readable, and no run has begun since
} Log;

G_GNUC_PRINTF(3, 4)
static void add_problem(Log *log, json_int_t line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(log->problems, g_strdup_printf("%s:%lld: %s", log->name, line, message));
}

static bool has_field(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

static bool has_rows(const json_t *run)
{
    return json_object_size(json_object_get(run, "rows"));
}

static json_t *get_current_run(const Log *log)
{
    return json_object_get(log->latest_runs, log->task->str);
}

static json_t *begin_run(Log *log)
{
    json_t *run = json_pack("{sI s{}}", "line", log->line, "rows");
    field_set_text(run, "date", log->date->str);
    field_set_text(run, "timestamp", log->timestamp->str);
    log->keeps_date = false;
    json_array_append_new(log->runs, run);
    json_object_set_nocheck(log->latest_runs, log->task->str, run);
    return run;
}

// The run that has yet to print its table. CSV has no banner, so whatever follows a table begins
// one.
static json_t *get_pending_run(Log *log)
{
    return !get_current_run(log) || has_rows(get_current_run(log)) ? begin_run(log)
                                                                   : get_current_run(log);
}

// Completes `row` for babelstream_read_rate(), and returns that function's result.
static json_t *read_rate(Log *log, json_t *row)
{
    g_autofree char *kernel = g_ascii_strdown(field_text(row, "kernel"), -1);
    if (!g_strv_contains(babelstream_kernels, kernel)) {
        add_problem(log, log->line,
                    "unknown kernel '%.40s'; expected copy, mul, add, triad, dot or nstream",
                    kernel);
        return nullptr;
    }
    field_set_text(row, "kernel", kernel);
    if (!has_field(row, "elements") && !has_field(row, "array"))
        field_set_text(row, "elements", value_string(log->defaults, "elements"));
    if (!has_field(row, "precision"))
        field_set_text(row, "precision", value_string(log->defaults, "precision"));
    g_autoptr(GError) error = nullptr;
    json_t *rate = babelstream_read_rate(row, &error);
    if (error)
        add_problem(log, log->line, "%s", error->message);
    if (json_is_true(json_object_get(rate, "corrected")))
        cli_say_once("%s: warning: some rates labelled %s/s contradict their bytes and times "
                     "through a known fault of a port, and are corrected",
                     log->name, field_text(row, "unit"));
    return rate;
}

// The fields of a run that a row determines.
static json_t *get_run_fields(const json_t *rate)
{
    json_t *fields = json_object();
    field_set_text(fields, "precision", value_string(rate, "precision"));
    if (has_field(rate, "elements"))
        json_object_update_new(
            fields,
            json_pack("{so sO}", "elements", json_sprintf("%lld", field_whole(rate, "elements")),
                      "elements_resolution", json_object_get(rate, "elements_resolution")));
    return fields;
}

static void add_row(json_t *run, const json_t *row, const json_t *rate, bool is_best)
{
    json_t *rows = json_object_get(run, "rows");
    if (has_field(rows, field_text(row, "kernel")))
        json_object_set(run, "interleaved", json_true());
    else
        json_object_set_new(rows, field_text(row, "kernel"),
                            json_pack("{sO ss}", "value", json_object_get(rate, "value"),
                                      "statistic", is_best ? "best" : "mean"));
}

static void handle_text_row(Log *log, json_t *groups)
{
    json_t *run = get_current_run(log);
    bool is_triad_only = has_field(groups, "triad_rate");
    if (!has_field(run, is_triad_only ? "selection" : "header"))
        return;
    g_autoptr(json_t) row = json_copy(run);
    json_object_update(row, groups);
    if (is_triad_only)
        json_object_update_new(
            row, json_pack("{ss ss}", "kernel", "triad", "rate", field_text(groups, "triad_rate")));
    if (is_triad_only && !has_field(row, "runtime") && !strchr(field_text(row, "rate"), ','))
        field_set_text(row, "decimal_marks", ".");
    g_autoptr(json_t) rate = read_rate(log, row);
    if (!rate)
        return;
    json_object_update_missing_new(run, get_run_fields(rate));
    // In isolated order, one timer spans all the repetitions.
    add_row(run, row, rate,
            !is_triad_only && g_ascii_strcasecmp(field_text(run, "order"), "isolated") != 0);
    if (json_real_value(json_object_get(rate, "value")) <
        0.1 * babelstream_get_unit_bytes(field_text(row, "unit")) / 1e9)
        cli_say_once("%s: warning: in %s/s, some rates have fewer than three digits", log->name,
                     field_text(row, "unit"));
}

// CSV does not name the isolated order, which prints its mean as both extremes.
static bool is_best_rate(const json_t *row)
{
    const char *seconds = field_text(row, "seconds");
    return has_field(row, "is_maximum") &&
           (strcmp(field_text(row, "repetitions"), "2") == 0 || !strpbrk(seconds, "123456789") ||
            strcmp(seconds, field_text(row, "max_seconds")) != 0);
}

// Tables may have been joined under one header.
static bool starts_new_table(const json_t *run, const char *kernel, json_t *fields)
{
    const char *key;
    json_t *value;
    json_object_foreach (fields, key, value)
        if (has_rows(run) && !json_equal(value, json_object_get(run, key)))
            return true;
    return has_field(json_object_get(run, "rows"), kernel);
}

// Returns false if `line` is no row of the current table. `names_kernel` says that it should be.
static bool handle_csv_row(Log *log, const char *line, bool names_kernel)
{
    json_t *run = get_current_run(log);
    g_autoptr(json_t) row = babelstream_parse_csv_row(field_text(run, "csv_header"), line);
    if (!names_kernel && !strpbrk(field_text(row, "rate"), "0123456789"))
        return false;
    if (!has_field(row, "rate")) {
        add_problem(log, log->line, "the row does not fit its header");
        return true;
    }
    // Java prints its phases under the kernels' heading.
    if (!g_ascii_strcasecmp(field_text(row, "kernel"), "init") ||
        !g_ascii_strcasecmp(field_text(row, "kernel"), "read"))
        return true;
    g_autoptr(json_t) rate = read_rate(log, row);
    if (!rate)
        return true;
    g_autoptr(json_t) fields = get_run_fields(rate);
    field_set_text(fields, "repetitions", value_string(row, "repetitions"));
    json_object_set(fields, "settings", json_object_get(row, "settings"));
    if (starts_new_table(run, field_text(row, "kernel"), fields)) {
        json_t *earlier = run;
        run = begin_run(log);
        json_object_update_missing(run, earlier);
    }
    json_object_update(run, fields);
    add_row(run, row, rate, is_best_rate(row));
    return true;
}

// It is printed before its run's table, but standard error can be logged late.
static void handle_failure(Log *log, json_t *groups)
{
    if (!has_field(groups, "failed_sum"))
        json_object_set(groups, "array_failure", json_object_get(groups, "failure"));
    bool late = has_rows(get_current_run(log)) && has_field(get_current_run(log), "banner");
    json_object_update_missing(late ? get_current_run(log) : get_pending_run(log), groups);
    if (late && json_array_size(log->runs) > 1)
        json_object_set_new(get_current_run(log), "late", json_integer(log->line));
}

static void handle_banner(Log *log, json_t *groups)
{
    json_t *run = get_current_run(log);
    // A failure that was logged before the banner belongs to this run.
    if (!has_field(run, "failure") || has_field(run, "banner") || has_rows(run))
        run = begin_run(log);
    json_object_update(run, groups);
}

// A line that only resembles a date does not replace the date that precedes the same run.
static void handle_date(Log *log, const char *date)
{
    const char *warning;
    g_autofree char *time = log_date_parse(date, &warning);
    if (!time && log->keeps_date)
        return;
    g_string_assign(log->date, date);
    log->keeps_date = time != nullptr;
    if (time)
        g_string_truncate(log->timestamp, 0);
}

// Other programs print such lines too, so they count only at the head of a run.
static void handle_run_property(Log *log, json_t *groups)
{
    json_t *run = get_current_run(log);
    if (run && !has_rows(run) &&
        (has_field(run, "banner") || has_field(run, "api") || has_field(run, "device")))
        json_object_update_missing(run, groups);
}

static void handle_device(Log *log, json_t *groups)
{
    json_t *run = get_pending_run(log);
    json_object_update(has_field(run, "api") || has_field(run, "device") ? begin_run(log) : run,
                       groups);
}

// A banner before CSV is that of a run that ended early.
static void handle_csv_header(Log *log, json_t *groups)
{
    json_t *run = get_pending_run(log);
    json_object_update(has_field(run, "banner") ? begin_run(log) : run, groups);
}

static void handle_line(Log *log, const char *line)
{
    g_autoptr(json_t) groups = babelstream_parse_line(line);
    bool may_be_csv_row = !groups || has_field(groups, "csv_row") || has_field(groups, "date") ||
                          has_field(groups, "damaged");
    if ((may_be_csv_row && has_field(get_current_run(log), "csv_header") &&
         handle_csv_row(log, line, has_field(groups, "csv_row") || has_field(groups, "damaged"))) ||
        !groups)
        return;
    // The group lacks the first cell's opening quote, or the tab after an empty one.
    if (has_field(groups, "csv_header"))
        field_set_text(groups, "csv_header", line);
    if (has_field(groups, "failure"))
        handle_failure(log, groups);
    else if (has_field(groups, "banner"))
        handle_banner(log, groups);
    else if (has_field(groups, "date"))
        handle_date(log, field_text(groups, "date"));
    else if (has_field(groups, "api") || has_field(groups, "device"))
        handle_device(log, groups);
    else if (has_field(groups, "header"))
        json_object_update(get_pending_run(log), groups);
    else if (has_field(groups, "csv_header") || has_field(groups, "phases"))
        handle_csv_header(log, groups);
    else if (has_field(groups, "kernel") || has_field(groups, "triad_rate"))
        handle_text_row(log, groups);
    else if (has_field(groups, "damaged") && (has_field(get_current_run(log), "unit") ||
                                              has_field(get_current_run(log), "selection")))
        add_problem(log, log->line, "the row is cut short, or a cell is not a number");
    else
        handle_run_property(log, groups);
    if (has_field(groups, "next_line"))
        handle_line(log, field_text(groups, "next_line"));
}

static void read_lines(Log *log, const char *text, const char *end)
{
    for (log->line = 1; text < end && json_array_size(log->runs) <= MAX_RUNS; log->line++) {
        const char *stop = text;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        g_autofree char *line =
            babelstream_clean_line(text, MIN((size_t)(stop - text), MAX_LINE_BYTES));
        g_string_truncate(log->task, 0);
        const char *body = line + log_prefix_parse(line, strlen(line), log->task, log->timestamp);
        handle_line(log, body);
        text = stop + 1 + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
    }
    if (text < end)
        add_problem(log, log->line, "past 20,000 runs; split the log");
}

// Versions after 5.0 exit on a failure, before they print a table.
static void add_failed_rows(json_t *run)
{
    g_autofree char *selection = g_ascii_strdown(field_text(run, "selection"), -1);
    bool one = g_strv_contains(babelstream_kernels, selection);
    for (size_t i = 0; babelstream_kernels[i]; i++)
        if (one ? strcmp(babelstream_kernels[i], selection) == 0
                : i < CLASSIC_KERNEL_COUNT || strcmp(selection, "all") == 0)
            json_object_set(json_object_get(run, "rows"), babelstream_kernels[i], json_null());
}

// Up to 5.0 a table always follows a failure, so one that stands alone is the last table's.
static bool is_stray_failure(const json_t *run)
{
    return !has_rows(run) && !has_field(run, "banner") &&
           g_ascii_tolower(*field_text(run, "failure")) == 'v';
}

static void finalize_run(Log *log, json_t *run, json_t *finalized)
{
    json_t *last = json_array_get(finalized, json_array_size(finalized) - 1);
    json_int_t late = field_whole(run, "late");
    if (last && is_stray_failure(run)) {
        field_set_text(last, "failure", value_string(run, "failure"));
        field_set_text(last, "array_failure", value_string(run, "array_failure"));
        late = json_array_size(finalized) > 1 ? field_whole(run, "line") : 0;
    } else if (has_field(run, "interleaved")) {
        add_problem(log, field_whole(run, "line"),
                    "the output of several runs is interleaved in this one");
    } else if (has_rows(run) || has_field(run, "failure")) {
        if (!has_rows(run))
            add_failed_rows(run);
        json_array_append(finalized, run);
    } else if (has_field(run, "implementation") || has_field(run, "unit") ||
               has_field(run, "csv_header")) {
        add_problem(log, field_whole(run, "line"), "this run printed no results");
    }
    if (late)
        cli_say("%s:%lld: warning: this failure follows a table, and is counted against it; if "
                "standard error was added at the end, it may be an earlier run's",
                log->name, late);
}

json_t *babelstream_read(const char *text, size_t length, const char *name, const json_t *defaults,
                         GPtrArray *problems)
{
    g_autoptr(json_t) runs = json_array();
    g_autoptr(json_t) latest_runs = json_object();
    g_autoptr(GString) task = g_string_new(nullptr);
    g_autoptr(GString) date = g_string_new(nullptr);
    g_autoptr(GString) timestamp = g_string_new(nullptr);
    Log log = {.name = name,
               .defaults = defaults,
               .problems = problems,
               .runs = runs,
               .latest_runs = latest_runs,
               .task = task,
               .date = date,
               .timestamp = timestamp};
    read_lines(&log, text, text + length);
    json_t *finalized = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++)
        finalize_run(&log, json_array_get(runs, i), finalized);
    return finalized;
}
