// Plans and runs gpu-check's steps. Each program has a queue of steps, most important first. The
// next step is always from the program that has used the least time, so a slow or hung one takes
// no more than its share while others have work.
#include "bench/cli/fields.h"
#include "bench/cli/gpu_check.h"
#include "bench/cli/measure.h"
#include "bench/cli/offer.h"
#include "bench/cli/stop.h"
#include "bench/cli/worker_check.h"

#include <math.h>

// Past 32-bit indices, in 24 GiB of f32.
#define HUGE_STREAM_SIZE 2147483659

// After this many timeouts, a program's remaining steps are not started.
constexpr int MAX_TIMEOUTS = 2;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

typedef enum { STEP_CHECK, STEP_TIMING, STEP_VENDOR } StepKind;

static const char *const entry_kinds[] = {"check", "timing", "vendor"};

typedef struct {
    StepKind kind;
    const char *benchmark;
    Job *job; // of a timing
} Step;

typedef struct {
    char *name;
    Placement placement;
    GQueue steps;
    json_t *verified; // the benchmarks whose checks passed, as keys
    double used_seconds;
    int timeout_count;
} StepQueue;

static void step_queue_free(void *data)
{
    StepQueue *queue = data;
    g_free(queue->name);
    g_queue_clear_full(&queue->steps, g_free);
    json_decref(queue->verified);
    g_free(queue);
}

static StepQueue *add_queue(GPtrArray *queues, const char *name, Placement placement)
{
    StepQueue *queue = g_new(StepQueue, 1);
    *queue = (StepQueue){g_strdup(name), placement, G_QUEUE_INIT, json_object()};
    g_ptr_array_add(queues, queue);
    return queue;
}

static void add_step(StepQueue *queue, Step step)
{
    g_queue_push_tail(&queue->steps, g_memdup2(&step, sizeof step));
}

// Adds a queue of checks for each worker. Returns the names of their benchmarks.
static GPtrArray *plan_checks(const GpuCheck *check, GPtrArray *queues)
{
    GPtrArray *benchmarks = g_ptr_array_new();
    for (guint i = 0; i < check->placements->len; i++) {
        Placement placement = g_array_index(check->placements, Placement, i);
        StepQueue *queue = add_queue(queues, placement.worker->name, placement);
        FIELD_FOREACH (benchmark, placement.worker->description, "benchmarks") {
            const char *name = field_text(benchmark, "name");
            if (offer_least_ranks(benchmark) > 1 ||
                (*check->benchmarks &&
                 !g_strv_contains((const char *const *)check->benchmarks, name)))
                continue;
            add_step(queue, (Step){STEP_CHECK, name});
            cli_add_name(benchmarks, name);
        }
    }
    return benchmarks;
}

// `options` alternates the names of settings and their values, and ends with null.
static bool add_jobs(const GpuCheck *check, Matrix *matrix, const char *benchmark,
                     const char *const *options, GError **error)
{
    g_autoptr(Settings) settings = settings_new();
    settings_override(settings, check->settings);
    for (; *options; options += 2)
        if (!settings_add(settings, setting_find(options[0]), nullptr, options[1], "gpu-check",
                          error))
            return false;
    bool added;
    return matrix_add(matrix, check->workers, benchmark, settings, &added, error);
}

static bool fill_matrix(const GpuCheck *check, Matrix *matrix, GPtrArray *benchmarks,
                        GError **error)
{
    static const char *const defaults[] = {nullptr};
    static const char *const stream_f64[] = {"size", G_STRINGIFY(GPU_CHECK_STREAM_SIZE),
                                             "precision", "f64", nullptr};
    static const char *const stream_f32[] = {"size", G_STRINGIFY(GPU_CHECK_STREAM_SIZE),
                                             "precision", "f32", nullptr};
    static const char *const stream_huge[] = {
        "size", G_STRINGIFY(HUGE_STREAM_SIZE), "precision", "f32", "kernel", "triad,dot", nullptr};
    bool has_stream = g_ptr_array_find_with_equal_func(benchmarks, "stream", g_str_equal, nullptr);
    if (has_stream && !add_jobs(check, matrix, "stream", stream_f64, error))
        return false;
    for (guint i = 0; i < benchmarks->len; i++)
        if (!g_str_equal(benchmarks->pdata[i], "stream") &&
            !add_jobs(check, matrix, benchmarks->pdata[i], defaults, error))
            return false;
    bool is_cpu = worker_on_cpu(g_array_index(check->placements, Placement, 0).worker);
    return !has_stream || (add_jobs(check, matrix, "stream", stream_f32, error) &&
                           (is_cpu || add_jobs(check, matrix, "stream", stream_huge, error)));
}

static void plan_timings(const Matrix *matrix, GPtrArray *queues)
{
    for (guint c = 0; c < matrix->configurations->len; c++) {
        const GPtrArray *jobs = matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++) {
            Job *job = jobs->pdata[j];
            for (guint q = 0; q < queues->len; q++)
                if (((StepQueue *)queues->pdata[q])->placement.worker == job->placement.worker)
                    add_step(queues->pdata[q],
                             (Step){STEP_TIMING, field_text(job->request, "benchmark"), job});
        }
    }
}

// The vendor's program is built on the native worker's runtime, so it numbers devices alike.
static void plan_vendor(const GpuCheck *check, GPtrArray *queues)
{
    Placement tested = g_array_index(check->placements, Placement, 0);
    for (guint i = 0; !worker_on_cpu(tested.worker) && i < check->workers->len; i++) {
        const Worker *worker = check->workers->pdata[i];
        Placement native = {worker, tested.number, worker_device(worker, tested.device)};
        if (!native.device || !g_str_equal(worker->target, tested.worker->target) ||
            !g_str_equal(worker->model, target_get_native_model(worker->target)))
            continue;
        g_autofree char *name = g_strconcat("vendor-speed-", worker->target, nullptr);
        add_step(add_queue(queues, name, native), (Step){STEP_VENDOR, "stream"});
        return;
    }
}

static json_t *run_check(const GpuCheck *check, StepQueue *queue, const Step *step,
                         double timeout_seconds, GError **error)
{
    g_autoptr(json_t) request = json_pack("{ss sI}", "benchmark", step->benchmark, "device",
                                          field_whole(queue->placement.device, "index"));
    json_t *result = worker_check_run(queue->placement.worker, request, check->sanitizer,
                                      timeout_seconds, error);
    if (g_str_equal(field_text(result, "status"), "ok"))
        json_object_set(queue->verified, step->benchmark, json_true());
    return result;
}

static json_t *run_timing(const GpuCheck *check, const Step *step, double timeout_seconds,
                          GError **error)
{
    Results *results = check->results;
    guint first_record = results->lines->len;
    g_auto(Launch) launch = {};
    step->job->timeout = timeout_seconds;
    results->unclean_exit = false;
    Task task = {step->job, 1, json_object_get(step->job->request, "kernels")};
    if (!launch_init(&launch, nullptr, nullptr, error) ||
        !measure(&task, check->run_stamp, &launch, results, error))
        return nullptr;
    results_settle(results);
    json_t *result = results->unclean_exit ? json_pack("{ss ss}", "status", "failed", "reason",
                                                       "the worker failed after its last result")
                                           : json_pack("{ss}", "status", "ok");
    for (guint i = first_record; i < results->lines->len; i++) {
        g_autoptr(json_t) record = json_loads(results->lines->pdata[i], 0, nullptr);
        if (g_str_equal(field_text(record, "status"), "ok") ||
            g_str_equal(field_text(result, "status"), "failed"))
            continue;
        field_set_text(result, "status", field_text(record, "status"));
        field_set_text(result, "reason", field_text(record, "reason"));
    }
    if (field_whole(step->job->request, "size") == HUGE_STREAM_SIZE &&
        g_str_equal(field_text(result, "status"), "skipped"))
        json_object_set(result, "optional", json_true());
    return result;
}

static json_t *run_vendor(const StepQueue *queue, double timeout_seconds, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(queue->placement.worker->path);
    g_autofree char *path = g_strconcat(directory, "/offbench-", queue->name, nullptr);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_pack("{ss ss}", "status", "skipped", "reason", "the program is not installed");
    g_autofree char *device =
        g_strdup_printf("%lld", field_whole(queue->placement.device, "index"));
    char *command[] = {path, G_STRINGIFY(GPU_CHECK_STREAM_SIZE), device, nullptr};
    g_autoptr(Process) process = nullptr;
    json_t *primitives = worker_run_with_channel(command, timeout_seconds, &process, error);
    if (!primitives)
        return nullptr;
    json_t *result = worker_describe_exit(process);
    if (!json_array_size(primitives) && !json_object_get(result, "reason"))
        json_object_update_new(
            result, json_pack("{ss ss}", "status", "failed", "reason", "exited without a result"));
    json_object_set_new(result, "primitives", primitives);
    return result;
}

static json_t *describe_step(const StepQueue *queue, const Step *step)
{
    json_t *entry = json_pack("{ss ss}", "worker", queue->name, "benchmark", step->benchmark);
    g_autofree char *job = step->job ? job_describe(step->job) : nullptr;
    field_set_text(entry, "job", job);
    return entry;
}

// measure() reports a timing's problems itself.
static void log_problem(const GpuCheck *check, const Step *step, const json_t *entry)
{
    if (step->kind == STEP_TIMING || !json_object_get(entry, "reason"))
        return;
    cli_say("%s: %s in %s: %s", field_text(entry, "status"), step->benchmark,
            field_text(entry, "worker"), field_text(entry, "reason"));
    // A sanitizer's findings are only in its output.
    if (check->sanitizer && *field_text(entry, "stdout"))
        cli_say("its output ended with:\n%s", field_text(entry, "stdout"));
}

// Returns the step's result, which says why if the step could not be started.
static json_t *execute_step(const GpuCheck *check, StepQueue *queue, const Step *step,
                            guint queue_count, GError **error)
{
    double start = cli_now();
    double remaining_seconds = check->start_seconds + check->limit_seconds - start;
    if (step->kind == STEP_TIMING && !json_object_get(queue->verified, step->benchmark))
        return json_pack("{ss ss sb}", "status", "skipped", "reason",
                         "not timed, since its check did not pass", "optional", true);
    if (remaining_seconds <= 0 || queue->timeout_count == MAX_TIMEOUTS)
        return json_pack("{ss ss}", "status", "failed", "reason",
                         remaining_seconds <= 0 ? "not started within --limit"
                                                : "not started, after repeated timeouts");
    double timeout_seconds = ceil(fmin(remaining_seconds, check->limit_seconds / queue_count));
    g_autofree char *status = g_strdup_printf(
        "%.0f of %g s: %s, %s of %s", start - check->start_seconds, check->limit_seconds,
        queue->name, entry_kinds[step->kind], step->benchmark);
    cli_show_status(status);
    json_t *result = step->kind == STEP_CHECK
                         ? run_check(check, queue, step, timeout_seconds, error)
                     : step->kind == STEP_TIMING ? run_timing(check, step, timeout_seconds, error)
                                                 : run_vendor(queue, timeout_seconds, error);
    double seconds = cli_now() - start;
    queue->used_seconds += seconds;
    queue->timeout_count += seconds > timeout_seconds;
    json_object_set_new(result, "seconds", json_real(round(seconds * 1000) / 1000));
    return result;
}

static StepQueue *find_next_queue(const GPtrArray *queues)
{
    StepQueue *next = nullptr;
    for (guint i = 0; i < queues->len; i++) {
        StepQueue *queue = queues->pdata[i];
        if (queue->steps.length && (!next || queue->used_seconds < next->used_seconds))
            next = queue;
    }
    return next;
}

bool gpu_check_run_steps(GpuCheck *check, GError **error)
{
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func(step_queue_free);
    g_autoptr(GPtrArray) benchmarks = plan_checks(check, queues);
    g_autoptr(Matrix) matrix = matrix_new();
    if (!benchmarks->len)
        return cli_fail(error, CLI_UNAVAILABLE,
                        "no chosen worker has a chosen benchmark that runs without MPI");
    if (!check->sanitizer && !fill_matrix(check, matrix, benchmarks, error))
        return false;
    plan_timings(matrix, queues);
    if (!check->sanitizer &&
        g_ptr_array_find_with_equal_func(benchmarks, "stream", g_str_equal, nullptr))
        plan_vendor(check, queues);
    for (StepQueue *queue; !check->results->unsaved && (queue = find_next_queue(queues));) {
        g_autofree Step *step = g_queue_pop_head(&queue->steps);
        g_autoptr(json_t) result = execute_step(check, queue, step, queues->len, error);
        if (!result || stop_count())
            return result;
        g_autoptr(json_t) entry = describe_step(queue, step);
        json_object_update(entry, result);
        gpu_check_add_entry(check, entry_kinds[step->kind], entry);
        if (json_object_get(entry, "seconds"))
            log_problem(check, step, entry);
    }
    return true;
}
