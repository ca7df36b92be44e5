#include "bench/cli/matrix.h"

#include "bench/cli/fields.h"
#include "bench/cli/offer.h"
#include "bench/cli/runtime_env.h"

#include <string.h>

enum { MOST_TRIED = 10 * MATRIX_MOST_JOBS };

// One worker's share of one benchmark, while it is expanded.
typedef struct {
    Matrix *matrix;
    Placement placement;
    const json_t *offer;
    Settings *settings;
    json_t *axes; // the admitted values of each setting, by its key
    GPtrArray *taken;
    json_t *variables; // the current value of each `env` axis
} Expansion;

static void job_free(void *job)
{
    json_decref(((Job *)job)->request);
    json_decref(((Job *)job)->env_overrides);
    json_decref(((Job *)job)->runtime_env);
    g_free(job);
}

Matrix *matrix_new(void)
{
    Matrix *matrix = g_new0(Matrix, 1);
    matrix->configurations = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    matrix->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return matrix;
}

void matrix_free(Matrix *matrix)
{
    g_ptr_array_unref(matrix->configurations);
    g_hash_table_unref(matrix->by_key);
    g_free(matrix);
}

static void add_distinct(json_t *list, json_t *value)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return;
    json_array_append(list, value);
}

static GPtrArray *configuration_for(Matrix *matrix, const Placement *placement, const json_t *work,
                                    const json_t *runtime_env)
{
    g_autofree char *text = field_key(work);
    g_autofree char *variables = field_key(runtime_env);
    char *key = g_strdup_printf("%s %d %s %s", placement->worker->target, (int)placement->number,
                                text, variables);
    GPtrArray *jobs = g_hash_table_lookup(matrix->by_key, key);
    if (!jobs) {
        jobs = g_ptr_array_new_with_free_func(job_free);
        g_ptr_array_add(matrix->configurations, jobs);
    }
    g_hash_table_replace(matrix->by_key, key, jobs);
    return jobs;
}

static Job *job_for(const Expansion *expansion, const json_t *work)
{
    g_autoptr(json_t) overrides = json_copy(expansion->variables);
    // LLVM would let this variable cap a team on a CPU device, whatever the job asks for.
    if (worker_on_cpu(expansion->placement.worker) && value_at(work, "params.threads"))
        json_object_set_new(overrides, "OMP_NUM_THREADS", json_string(""));
    g_autoptr(json_t) runtime_env = runtime_env_create(overrides);
    GPtrArray *jobs =
        configuration_for(expansion->matrix, &expansion->placement, work, runtime_env);
    for (guint i = 0; i < jobs->len; i++)
        if (((Job *)jobs->pdata[i])->placement.worker == expansion->placement.worker)
            return jobs->pdata[i];
    Job *job = g_new(Job, 1);
    *job = (Job){expansion->matrix->jobs++, expansion->placement, json_deep_copy(work),
                 .env_overrides = json_incref(overrides), .runtime_env = json_incref(runtime_env)};
    json_object_update_new(
        job->request,
        json_pack("{s[] sI sf}", "kernels", "device", field_whole(job->placement.device, "index"),
                  "seconds", settings_seconds(expansion->settings, "seconds", DEFAULT_SECONDS)));
    double energy = settings_seconds(expansion->settings, "energy", DEFAULT_ENERGY_SECONDS);
    json_object_set_new(job->request, "energy", json_real(energy));
    int64_t repetitions = settings_whole(expansion->settings, "repetitions", 0);
    if (repetitions)
        json_object_set_new(job->request, "repetitions", json_integer(repetitions));
    g_ptr_array_add(jobs, job);
    return job;
}

static void add_job(const Expansion *expansion, const json_t *work)
{
    Job *job = job_for(expansion, work);
    json_t *kernels = json_object_get(job->request, "kernels");
    FIELD_FOREACH (kernel, expansion->axes, "kernel")
        add_distinct(kernels, kernel);
    // Energy can take two windows, each with its warm-up.
    double sampling = (json_number_value(json_object_get(job->request, "seconds")) +
                       3 * json_number_value(json_object_get(job->request, "energy"))) *
                      (double)json_array_size(kernels);
    job->timeout = settings_seconds(expansion->settings, "timeout", SPARE_SECONDS + sampling);
}

// Sets each value of `axis` in `work`, and goes on to the next axis.
static bool sweep(const Expansion *expansion, void *axis, json_t *work)
{
    if (!axis) {
        add_job(expansion, work);
        return expansion->matrix->jobs <= MATRIX_MOST_JOBS &&
               ++expansion->matrix->tried <= MOST_TRIED;
    }
    const char *key = json_object_iter_key(axis);
    void *next = json_object_iter_next(expansion->axes, axis);
    if (strcmp(key, "kernel") == 0) // one job runs them all
        return sweep(expansion, next, work);
    FIELD_FOREACH (value, expansion->axes, key) {
        if (g_str_has_prefix(key, SETTINGS_PARAMETER))
            json_object_set(json_object_get(work, "params"), key + strlen(SETTINGS_PARAMETER),
                            value);
        else if (g_str_has_prefix(key, SETTINGS_VARIABLE))
            json_object_set(expansion->variables, key + strlen(SETTINGS_VARIABLE), value);
        else
            json_object_set(work, key, value);
        if (!sweep(expansion, next, work))
            return false;
    }
    return true;
}

static json_t *default_axes(const json_t *offer)
{
    json_t *kernels = json_array();
    FIELD_FOREACH (kernel, offer, "kernels")
        json_array_append(kernels, json_object_get(kernel, "name"));
    json_t *axes = json_pack("{so sO* s[O*] s[I] s[I]}", "kernel", kernels, "variant",
                             json_object_get(offer, "variants"), "precision",
                             json_array_get(json_object_get(offer, "precisions"), 0), "size",
                             field_whole(offer, "default_size"), "ranks", offer_least_ranks(offer));
    const char *key;
    json_t *axis;
    void *next;
    json_object_foreach_safe (axes, next, key, axis)
        if (offer_lacks(offer, key))
            json_object_del(axes, key);
    return axes;
}

static bool has_mpi(const Worker *worker)
{
    return json_is_true(json_object_get(worker->description, "mpi"));
}

// Returns whether the worker admits any of `values`.
static bool set_axis(Expansion *expansion, const char *key, const GPtrArray *values)
{
    json_t *axis = json_array();
    json_object_set_new(expansion->axes, key, axis);
    bool one_rank_only = strcmp(key, "ranks") == 0 && !has_mpi(expansion->placement.worker);
    for (guint i = 0; i < values->len; i++) {
        Value *value = values->pdata[i];
        g_autoptr(json_t) admitted = g_str_has_prefix(key, SETTINGS_VARIABLE)
                                         ? json_string(value->text)
                                         : offer_admit(expansion->offer, key, value);
        if (admitted && (!one_rank_only || value->whole == 1)) {
            add_distinct(axis, admitted);
            g_ptr_array_add(expansion->taken, value);
        }
    }
    return json_array_size(axis);
}

// A parameter that a benchmark has in no worker is meant for the other benchmarks of the run.
static bool applies(const GPtrArray *workers, const char *benchmark, const char *key)
{
    if (g_str_has_prefix(key, SETTINGS_VARIABLE))
        return true;
    if (!g_str_has_prefix(key, SETTINGS_PARAMETER))
        return setting_find(key)->role == SETTING_WORK;
    for (guint i = 0; i < workers->len; i++)
        if (offer_parameter(worker_benchmark(workers->pdata[i], benchmark),
                            key + strlen(SETTINGS_PARAMETER)))
            return true;
    return false;
}

static bool set_axes(Expansion *expansion, const GPtrArray *workers, const char *benchmark)
{
    SETTINGS_FOREACH (node, expansion->settings) {
        const char *key = g_tree_node_key(node);
        if (applies(workers, benchmark, key) && !offer_lacks(expansion->offer, key) &&
            !set_axis(expansion, key, g_tree_node_value(node)))
            return false;
    }
    return offer_admits_defaults(expansion->offer, expansion->settings) &&
           (has_mpi(expansion->placement.worker) || offer_least_ranks(expansion->offer) == 1);
}

bool matrix_add(Matrix *matrix, const GPtrArray *workers, const char *benchmark, Settings *settings,
                bool *added, GError **error)
{
    g_autoptr(GArray) placements = placement_choose(workers, settings, error);
    *added = false;
    for (guint i = 0; placements && i < placements->len; i++) {
        Placement placement = g_array_index(placements, Placement, i);
        const json_t *offer = worker_benchmark(placement.worker, benchmark);
        g_autoptr(json_t) axes = offer ? default_axes(offer) : NULL;
        g_autoptr(GPtrArray) taken = g_ptr_array_new();
        g_autoptr(json_t) variables = json_object();
        Expansion expansion = {matrix, placement, offer, settings, axes, taken, variables};
        if (!offer || !set_axes(&expansion, workers, benchmark))
            continue;
        g_autoptr(json_t) work =
            json_pack("{ss so}", "benchmark", benchmark, "params", offer_defaults(offer));
        if (!sweep(&expansion, json_object_iter(axes), work))
            return cli_fail(error, CLI_USAGE, "the matrix has more than %d jobs a round; split it",
                            MATRIX_MOST_JOBS);
        for (guint v = 0; v < taken->len; v++)
            ((Value *)taken->pdata[v])->used = true;
        placement_mark_used(&placement, settings);
        *added = true;
    }
    return placements;
}

char *job_describe(const Job *job)
{
    const json_t *request = job->request;
    GString *text = g_string_new(NULL);
    for (const char **key = (const char *[]){"benchmark", "variant", "precision", NULL}; *key;
         key++)
        if (json_object_get(request, *key))
            g_string_append_printf(text, "%s ", field_text(request, *key));
    if (field_whole(request, "size"))
        g_string_append_printf(text, "size=%lld ", field_whole(request, "size"));
    if (field_whole(request, "ranks") > 1)
        g_string_append_printf(text, "ranks=%lld ", field_whole(request, "ranks"));
    value_append_text(text, json_object_get(request, "params"));
    if (text->len && text->str[text->len - 1] != ' ')
        g_string_append_c(text, ' ');
    value_append_text(text, job->runtime_env);
    return g_strchomp(g_string_free(text, FALSE));
}
