#include "bench/cli/launch.h"

#include "bench/cli/external.h"
#include "bench/cli/fields.h"
#include "bench/cli/runtime_env.h"

#include <string.h>

enum { PROFILED_REPETITIONS = 10 };

// Unbound ranks, as many as were asked for, also for a container's root. These are variables, which
// a launcher that does not know them ignores, and which the user's own options and variables beat.
static const char *const launcher_defaults[][2] = {
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"}, // Open MPI 4
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"}, // Open MPI 5
    {"PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"},
    {"PMIX_MCA_mca_base_suppress_deprecated_warning", "1"}, // Open MPI 6 has renamed the two above
    {"SLURM_CPU_BIND", "none"},
    {"SLURM_KILL_BAD_EXIT", "1"},
};

static bool split(const char *option, const char *line, GStrv *words, GError **error)
{
    if (!line || g_shell_parse_argv(line, NULL, words, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}

bool launch_init(Launch *launch, const char *launcher, const char *wrapper, GError **error)
{
    return split("--launcher", launcher ? launcher : "mpirun", &launch->launcher, error) &&
           split("--wrap", wrapper, &launch->wrapper, error);
}

void launch_clear(Launch *launch)
{
    g_strfreev(launch->launcher);
    g_strfreev(launch->wrapper);
}

static bool needs_launcher(const Job *job)
{
    return field_whole(job->request, "ranks") > 1;
}

static bool check_program(const char *option, const char *program, GError **error)
{
    g_autofree char *found = g_find_program_in_path(program);
    return found || cli_fail(error, CLI_UNAVAILABLE, "%s: there is no program '%s'%s", option,
                             program, strchr(program, '/') ? "" : " on the PATH");
}

// `mpirun offbench run` is a natural mistake, and gives wrong figures if the copies share a device.
static void warn_of_copies(void)
{
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const char *count = g_getenv(counts[i]);
        if (count && g_ascii_strtoll(count, NULL, 10) > 1)
            cli_say_once(
                "warning: a launcher started %s copies of offbench, which disturb each other "
                "unless each has its own device; for MPI, start one with --ranks",
                count);
    }
}

static bool check_job(const Launch *launch, const Job *job, GError **error)
{
    const Worker *worker = job->placement.worker;
    g_auto(GStrv) command = worker->external ? external_command(worker, job->request) : NULL;
    return (!needs_launcher(job) || check_program("--launcher", *launch->launcher, error)) &&
           (!command || check_program(field_text(worker->external, "origin"), *command, error));
}

bool launch_check(const Launch *launch, const Matrix *matrix, GError **error)
{
    warn_of_copies();
    for (guint c = 0; c < matrix->configurations->len; c++) {
        const GPtrArray *jobs = matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++)
            if (!check_job(launch, jobs->pdata[j], error))
                return false;
    }
    return !launch->wrapper || check_program("--wrap", *launch->wrapper, error);
}

// "{job}" gives each job's profile a name of its own.
static void add_wrapper(GStrvBuilder *command, char **wrapper, const Job *job, int round)
{
    g_autofree char *name = g_strdup_printf(
        "%s-%s-%s-%zu-%d", field_text(job->request, "benchmark"),
        field_text(job->request, "variant"), job->placement.worker->name, job->number, round);
    for (; *wrapper; wrapper++) {
        g_autoptr(GString) word = g_string_new(*wrapper);
        g_string_replace(word, "{job}", name, 0);
        g_strv_builder_add(command, word->str);
    }
}

// Open MPI takes only its own variables to other nodes, whose ranks would then run differently.
static void add_runtime_variables(GStrvBuilder *command, const Job *job)
{
    g_auto(GStrv) environment = launch_environment(job);
    bool any = false;
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        if (!runtime_env_is_forwarded(name))
            continue;
        if (!any)
            g_strv_builder_add(command, "env");
        g_strv_builder_add(command, *variable);
        any = true;
    }
}

static void add_worker(GStrvBuilder *command, const Worker *worker, const json_t *request,
                       const char *channel)
{
    if (worker->external) {
        g_auto(GStrv) words = external_command(worker, request);
        cli_add_words(command, words);
    } else {
        g_autofree char *text = json_dumps(request, JSON_COMPACT);
        cli_add_words(command, (char *[]){worker->path, "run", text, (char *)channel, NULL});
    }
}

static void add_launcher(GStrvBuilder *command, const Launch *launch, const Job *job)
{
    g_autofree char *ranks = g_strdup_printf("%lld", field_whole(job->request, "ranks"));
    cli_add_words(command, launch->launcher);
    cli_add_words(command, (char *[]){"-n", ranks, NULL});
    add_runtime_variables(command, job);
}

GStrv launch_build_probe_command(const Launch *launch, const Job *job)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *request = json_dumps(job->request, JSON_COMPACT);
    add_launcher(command, launch, job);
    cli_add_words(command, (char *[]){job->placement.worker->path, "probe-mpi", request, NULL});
    return g_strv_builder_end(command);
}

GStrv launch_command(const Launch *launch, const Job *job, int round, json_t *kernels,
                     const char *channel, bool gpu_aware_mpi)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(json_t) request = json_copy(job->request);
    json_object_set(request, "kernels", kernels);
    json_object_set_new(request, "profiled", json_boolean(launch->wrapper));
    if (gpu_aware_mpi)
        json_object_set_new(request, "gpu_aware_mpi", json_true());
    if (needs_launcher(job))
        add_launcher(command, launch, job);
    if (launch->wrapper) {
        add_wrapper(command, launch->wrapper, job, round);
        json_object_update_missing_new(request,
                                       json_pack("{si}", "repetitions", PROFILED_REPETITIONS));
    }
    add_worker(command, job->placement.worker, request, channel);
    return g_strv_builder_end(command);
}

GStrv launch_environment(const Job *job)
{
    g_auto(GStrv) inherited = g_get_environ();
    const char *name;
    json_t *value;
    json_object_foreach (job->env_overrides, name, value)
        inherited = g_environ_setenv(inherited, name, json_string_value(value), TRUE);
    GStrv environment = runtime_env_sanitize(inherited);
    for (size_t i = 0; needs_launcher(job) && i < G_N_ELEMENTS(launcher_defaults); i++)
        environment =
            g_environ_setenv(environment, launcher_defaults[i][0], launcher_defaults[i][1], FALSE);
    // Nothing else would notice that someone else's program had fallen back to the host.
    if (job->placement.worker->external && !worker_on_cpu(job->placement.worker))
        environment = g_environ_setenv(environment, "OMP_TARGET_OFFLOAD", "MANDATORY", TRUE);
    return environment;
}
