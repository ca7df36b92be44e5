#include "bench/cli/outcome.h"

#include "bench/cli/fields.h"
#include "dataset/view.h"

static json_t *describe_job(const Job *job)
{
    json_t *row = json_copy(job->request);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    FIELD_FOREACH (kernel, job->request, "kernels")
        cli_add_name(kernels, json_string_value(kernel));
    g_autofree char *names = cli_join(kernels);
    g_autoptr(GString) parameters = g_string_new(NULL);
    value_append_text(parameters, json_object_get(row, "params"));
    json_object_update_new(row, json_pack("{ss ss ss sI}", "kernels", names, "params",
                                          parameters->str, "worker", job->placement.worker->name,
                                          "device", (json_int_t)job->placement.number));
    g_autoptr(GString) variables = g_string_new(NULL);
    value_append_text(variables, job->runtime_env);
    field_set_text(row, "runtime_env", variables->str);
    return row;
}

bool outcome_print_matrix(const Matrix *matrix, Format format, GError **error)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_SECTION, NULL},
        {"variant", COLUMN_FIGURE, NULL},
        {"precision", COLUMN_FIGURE, NULL},
        {"size", COLUMN_FIGURE, NULL},
        {"ranks", COLUMN_KEY, "ranks"},
        {"params", COLUMN_KEY, NULL},
        {"device", COLUMN_KEY, "device"},
        {"worker", COLUMN_FIGURE, NULL},
        {"kernels", COLUMN_KEY, "kernels"},
        {"seconds", COLUMN_HIDDEN, NULL},
        {"repetitions", COLUMN_FIGURE, NULL},
        {"runtime_env", COLUMN_KEY, NULL},
        {0},
    };
    g_autoptr(json_t) rows = json_array();
    for (guint c = 0; c < matrix->configurations->len; c++) {
        const GPtrArray *jobs = matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++)
            json_array_append_new(rows, describe_job(jobs->pdata[j]));
    }
    return display_rows(format, columns, rows, error);
}

void outcome_say_places(const Matrix *matrix)
{
    g_autoptr(json_t) places = json_object();
    for (guint c = 0; c < matrix->configurations->len; c++) {
        const GPtrArray *jobs = matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++) {
            const Placement *at = &((Job *)jobs->pdata[j])->placement;
            g_autofree char *kind = worker_on_cpu(at->worker)
                                        ? g_strdup("the CPU")
                                        : g_strdup_printf("GPU %d", (int)at->number);
            g_autofree char *place =
                g_strdup_printf("%s (%s)", kind, field_text(at->device, "name"));
            json_object_update_missing_new(places, json_pack("{s{}}", place));
            json_object_set(json_object_get(places, place), at->worker->name, json_true());
        }
    }
    const char *place;
    json_t *workers;
    json_object_foreach (places, place, workers) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (void *at = json_object_iter(workers); at; at = json_object_iter_next(workers, at))
            cli_add_name(names, json_object_iter_key(at));
        g_autofree char *joined = cli_join(names);
        cli_say("running on %s: %s", place, joined);
    }
}

// Returns the models of offbench's own workers that have a job on each GPU target, as keys.
static json_t *get_models_by_target(const Matrix *matrix)
{
    json_t *models = json_object();
    for (guint c = 0; c < matrix->configurations->len; c++) {
        const GPtrArray *jobs = matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++) {
            const Worker *worker = ((Job *)jobs->pdata[j])->placement.worker;
            if (worker->external || worker_on_cpu(worker))
                continue;
            json_object_update_missing_new(models, json_pack("{s{}}", worker->target));
            json_object_set(json_object_get(models, worker->target), worker->model, json_true());
        }
    }
    return models;
}

static bool has_measured_record(const GPtrArray *lines, const char *model, const char *target)
{
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(json_t) record = json_loads(lines->pdata[i], 0, nullptr);
        if (value_at(record, "value") && g_str_equal(field_text(record, "model"), model) &&
            g_str_equal(field_text(json_object_get(record, "invocation"), "target"), target))
            return true;
    }
    return false;
}

// Says why no worker of the model has a job on the target.
static char *explain_absence(const GPtrArray *workers, const char *model, const char *target)
{
    const Worker *unavailable = nullptr;
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        if (worker->external || !g_str_equal(worker->model, model) ||
            !g_str_equal(worker->target, target))
            continue;
        if (!worker->unavailable)
            return g_strdup("the settings select no job for it");
        unavailable = worker;
    }
    return unavailable ? g_strdelimit(g_strconcat(unavailable->name, ": ", unavailable->unavailable,
                                                  nullptr),
                                      "\n", ' ')
                       : g_strdup("no worker is installed");
}

void outcome_warn_missing_models(const Agenda *agenda, const GPtrArray *lines)
{
    g_autoptr(json_t) models_by_target = get_models_by_target(agenda->matrix);
    g_autoptr(GString) missing = g_string_new(nullptr);
    const char *target;
    json_t *models;
    json_object_foreach (models_by_target, target, models) {
        const char *const expected[] = {"omp", target_get_native_model(target), nullptr};
        for (const char *const *model = expected; *model; model++) {
            bool has_job = json_object_get(models, *model);
            if (has_job && (!lines || has_measured_record(lines, *model, target)))
                continue;
            g_autofree char *reason = has_job ? g_strdup("none of its jobs gave a result")
                                              : explain_absence(agenda->workers, *model, target);
            g_string_append_printf(missing, "%s%s on %s (%s)", missing->len ? " and " : "", *model,
                                   target, reason);
        }
    }
    if (missing->len)
        cli_say("warning: no ratio of OpenMP to native, since this run lacks %s", missing->str);
}

void outcome_show_progress(const GArray *tasks, guint index, double start)
{
    const Task *task = &g_array_index(tasks, Task, index);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "round %d of %d, job %u of %u", task->round,
                    g_array_index(tasks, Task, tasks->len - 1).round, index + 1, tasks->len);
    if (index) {
        int left = (int)((cli_now() - start) * (tasks->len - index) / index);
        g_string_append_printf(line, ", about %d:%02d left", left / 60, left % 60);
    }
    g_autofree char *work = job_describe(task->job);
    g_autofree char *status =
        g_strdup_printf("%s: %s %s", line->str, task->job->placement.worker->name, work);
    if (!cli_show_status(status) && (!index || task[-1].round != task->round))
        cli_say("%s", line->str);
}

// The same for a record and for a row that it went into.
static char *work_of(const json_t *fields)
{
    static const char *const keys[] = {"benchmark", "kernel", "variant", "precision",
                                       "size",      "params", "ranks",   "device"};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        value_append_text(g_string_append_c(text, '\n'), value_at(fields, keys[i]));
    return g_string_free(text, FALSE);
}

// The view's rows, over the records whose work is not in `shown`.
static json_t *rows_over(View *view, const GPtrArray *lines, GHashTable *shown, GError **error)
{
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(json_t) record = json_loads(lines->pdata[i], 0, NULL);
        g_autofree char *work = work_of(record);
        if (!g_hash_table_contains(shown, work) && !view_add(view, record, error))
            return NULL;
    }
    return view_rows(view);
}

bool outcome_print_results(const GPtrArray *lines, Format format, GError **error)
{
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(View) compare = view_new("compare", NULL);
    g_autoptr(json_t) ratios = rows_over(compare, lines, shown, error);
    if (!ratios)
        return false;
    if (!display_for_people(format))
        return display_rows(format, view_columns(compare), ratios, error);
    for (size_t i = 0; i < json_array_size(ratios); i++)
        if (value_at(json_array_get(ratios, i), "ratio"))
            g_hash_table_add(shown, work_of(json_array_get(ratios, i)));
    g_autoptr(View) summary = view_new("summary", NULL);
    g_autoptr(json_t) rest = rows_over(summary, lines, shown, error);
    bool compared = g_hash_table_size(shown);
    if (!rest || (compared && !display_rows(format, view_columns(compare), ratios, error)))
        return false;
    if (compared && json_array_size(rest))
        display_separate();
    return !json_array_size(rest) || display_rows(format, view_columns(summary), rest, error);
}
