#include "bench/harness/visibility.h"

#include "bench/harness/fatal.h"
#include "bench/harness/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The variable from which the local rank was taken, if GPUs were chosen by it. */
static const char *rank_variable;

/* Slurm's comes last, since the ranks of another launcher inherit it from their batch job. */
static const char *find_rank_variable(void)
{
    static const char *const names[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID",          "FLUX_TASK_LOCAL_ID",        "SLURM_LOCALID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            return names[i];
    return nullptr;
}

static int64_t read_local_rank(const char *variable)
{
    const char *value = variable ? getenv(variable) : nullptr;
    return value ? (uint16_t)strtoul(value, nullptr, 10) : 0;
}

/* A driver reads its variable only once, so the GPUs are counted in a child process. */
static int count_devices_in_child(void)
{
    char reason[REASON_BYTES];
    pid_t child = fork();
    if (child == 0)
        _exit((int)least(worker_target.count(reason), MOST_DEVICES));
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : 0;
}

/* Writes entry `index` of a comma-separated list. A null list stands for every GPU. */
static void write_entry(FILE *output, const char *list, int64_t index)
{
    if (!list) {
        fprintf(output, "%lld", (long long)index);
        return;
    }
    for (; index > 0 && strchr(list, ','); index--)
        list = strchr(list, ',') + 1;
    fprintf(output, "%.*s", (int)strcspn(list, ","), list);
}

static void select_devices(int64_t first, int64_t used_count, int64_t device_count)
{
    const char *variable =
        strcmp(worker_target.name, "amd") == 0 ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    char *selection;
    size_t length;
    FILE *output = open_memstream(&selection, &length);
    if (!output)
        fatal(OUTCOME_FAILED, "out of memory");
    for (int64_t i = 0; i < used_count; i++) {
        fputs(i ? "," : "", output);
        write_entry(output, getenv(variable), (first + i) % device_count);
    }
    fclose(output);
    setenv(variable, selection, 1);
    free(selection);
}

void visibility_restrict(json_t *request)
{
    bool has_ranks = json_integer_value(json_object_get(request, "ranks")) > 1;
    const char *variable = has_ranks ? find_rank_variable() : nullptr;
    json_t *device = json_object_get(request, "device");
    /* A `check` that names no device has cases for several. */
    if (!worker_model->opens_visible_devices || (has_ranks ? !variable : !device))
        return;

    json_t *devices = json_object_get(json_object_get(request, "params"), "devices");
    int64_t used_count = greatest(1, json_integer_value(devices));
    int64_t first = json_integer_value(device), local_rank = read_local_rank(variable);
    int64_t device_count = first || local_rank || used_count > 1 ? count_devices_in_child() : 1;
    /* The job's set-up needs the whole list to report or to judge these requests. */
    if (first < 0 || first >= device_count || used_count > device_count ||
        (has_ranks && device_count % used_count))
        return;
    select_devices(first + local_rank * used_count, used_count, device_count);
    json_object_set_new(request, "device", json_integer(0));
    rank_variable = variable;
}

void visibility_check_rank(void)
{
    if (rank_variable && read_local_rank(rank_variable) != ranks.node_rank)
        fatal(OUTCOME_CANNOT_RUN,
              "GPUs were assigned by %s=%s, but MPI's rank on this node is %d; unset that variable",
              rank_variable, getenv(rank_variable), ranks.node_rank);
}
