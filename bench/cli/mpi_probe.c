#include "bench/cli/mpi_probe.h"

#include "bench/cli/fields.h"
#include "bench/cli/process.h"
#include "bench/cli/stop.h"

#include <sys/wait.h>

// The exchange takes under a second, but starting a cold driver can take tens.
static constexpr double MAX_PROBE_SECONDS = 60;

static bool needs_probe(const Job *job, char **environment)
{
    const Worker *worker = job->placement.worker;
    const char *setting = g_environ_getenv(environment, "OFFBENCH_GPU_AWARE_MPI");
    return field_whole(job->request, "ranks") > 1 && !worker->external && !worker_on_cpu(worker) &&
           !(setting && *setting);
}

static char *make_cache_key(const Job *job, char **environment)
{
    g_autofree char *variables = g_strjoinv("\n", environment);
    return g_strdup_printf("%s\n%lld\n%lld\n%s\n%s", job->placement.worker->path,
                           field_whole(job->request, "ranks"), field_whole(job->request, "device"),
                           field_text(json_object_get(job->request, "params"), "memory"),
                           variables);
}

static bool run_probe(const Launch *launch, const Job *job, char **environment)
{
    g_auto(GStrv) command = launch_build_probe_command(launch, job);
    // If it cannot start, neither can the job, which reports the error.
    g_autoptr(Process) process =
        process_start(command, environment, MIN(job->timeout, MAX_PROBE_SECONDS), nullptr);
    if (!process)
        return false;
    while (!process->ended)
        process_watch(&process, 1);
    g_autofree char *failure = process_explain(process);
    const bool is_unsupported =
        process->status == W_EXITCODE(CLI_UNAVAILABLE, 0) && !process->timed_out;
    if (failure && !is_unsupported && !stop_count())
        cli_say_once("warning: the test of GPU-aware MPI with %s on %lld ranks %s, so messages "
                     "are staged through pinned memory; OFFBENCH_GPU_AWARE_MPI=0 skips the test",
                     job->placement.worker->name, field_whole(job->request, "ranks"), failure);
    return !failure;
}

bool mpi_probe_verify_device_buffers(const Launch *launch, const Job *job)
{
    static GHashTable *results;
    g_auto(GStrv) environment = launch_environment(job);
    if (!needs_probe(job, environment))
        return false;
    if (!results)
        results = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = make_cache_key(job, environment);
    gpointer passed;
    if (!g_hash_table_lookup_extended(results, key, nullptr, &passed)) {
        passed = GINT_TO_POINTER(run_probe(launch, job, environment));
        g_hash_table_insert(results, g_steal_pointer(&key), passed);
    }
    return GPOINTER_TO_INT(passed);
}
