/* The `check` command: every kernel, at awkward sizes and in awkward shapes. */
#include "bench/harness/channel.h"
#include "bench/harness/commands.h"
#include "bench/harness/devices.h"
#include "bench/harness/params.h"
#include "bench/harness/ranks.h"
#include "bench/harness/registry.h"
#include "bench/harness/repetition.h"
#include "bench/harness/search.h"
#include "bench/harness/setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tally {
    int passed, failed;
};

/* The kernel's own choice; fewer teams than work; an odd number of warps; the largest team. */
static const struct launch shapes[] = {
    {.teams = 0, .threads = 0},
    {.teams = 1, .threads = 64},
    {.teams = 7, .threads = 192},
    {.teams = 2, .threads = MAX_TEAM_THREADS},
};

static bool is_wanted(json_t *wanted, const char *name)
{
    size_t index;
    json_t *each;
    json_array_foreach (wanted, index, each) {
        if (is_wanted(each, name))
            return true;
    }
    return !wanted || (json_is_string(wanted) && !strcmp(json_string_value(wanted), name));
}

static const char *check_launch(struct job *job, int kernel, const struct launch *launch)
{
    if (job->benchmark->calibrate)
        job->benchmark->calibrate(job->state, kernel, launch);
    /* The second repetition shows what the first leaves behind, such as a counter not reset. */
    repetition_time(job, kernel, launch);
    job->benchmark->poison(job->state, kernel);
    repetition_time(job, kernel, launch);
    return repetition_check(job, kernel, launch);
}

static const char *check_launches(struct job *job, int kernel, struct launch *launch)
{
    struct launch asked = search_start(job);
    bool is_gpu = job->device->identity.is_gpu;
    bool has_shapes = job->kernels && worker_model != &host_model && !worker_model->chooses_shape &&
                      !asked.teams && !asked.threads;
    size_t shape_count = has_shapes ? sizeof shapes / sizeof *shapes : 1;
    for (size_t shape = 0; shape < shape_count; shape++) {
        *launch = asked;
        if (has_shapes) {
            launch->teams = shapes[shape].teams;
            int most = is_gpu ? benchmark_most_threads(job->benchmark) : 0;
            launch->threads = (int)least(shapes[shape].threads, most);
        }
        for (; launch->strategy < search_strategies(job); launch->strategy++) {
            const char *failure = check_launch(job, kernel, launch);
            if (failure)
                return failure;
        }
    }
    return NULL;
}

/* Sends `fields` to the channel, if this rank writes to one, and releases them. */
static void send_fields(json_t *fields)
{
    if (channel_is_open() && ranks.rank == 0)
        channel_send(fields);
    else
        json_decref(fields);
}

static void check_kernel(struct job *job, int kernel, struct tally *tally)
{
    struct launch launch;
    const char *failure = check_launches(job, kernel, &launch);
    *(failure ? &tally->failed : &tally->passed) += 1;
    if (ranks.rank)
        return;
    json_t *result = json_pack("{ss ss}", "kernel", job->benchmark->kernels[kernel].name, "status",
                               failure ? "failed" : "ok");
    if (failure)
        json_object_update_new(result, json_pack("{ss s{sI si si}}", "reason", failure, "tuning",
                                                 "teams", (json_int_t)launch.teams, "threads",
                                                 launch.threads, "strategy", launch.strategy));
    send_fields(result);
    char *params = json_dumps(job->params, JSON_COMPACT | JSON_REAL_PRECISION(15));
    printf("%s %s %s %s %s %lld %s %s", failure ? "FAILED" : "ok", job->benchmark->name,
           job->benchmark->kernels[kernel].name, variant_names[job->variant],
           job->benchmark->precision, (long long)job->size, params,
           job->kernels ? job->kernels->isa : "");
    if (failure)
        printf(" teams=%lld threads=%d strategy=%d: %s", (long long)launch.teams, launch.threads,
               launch.strategy, failure);
    putchar('\n');
    free(params);
}

static bool can_run(const struct benchmark *benchmark, json_t *request)
{
    char why[REASON_BYTES];
    json_t *params = params_complete(benchmark, json_object_get(request, "params"), why);
    struct identity first; /* not opened, which would give every rank a context there */
    worker_target.identify(0, &first);
    bool runs = params &&
                json_integer_value(json_object_get(params, "devices")) <= devices_count() &&
                (params_memory_kind(params) != MEMORY_SYSTEM || first.reads_system_memory);
    json_decref(params);
    return runs;
}

static void check_request(const struct benchmark *benchmark, json_t *request, struct tally *tally)
{
    /* Sent first, so that a crash or a fatal error is attributed to this case. */
    send_fields(json_pack("{ss sO ss sO? sO?}", "benchmark", benchmark->name, "variant",
                          json_object_get(request, "variant"), "precision", benchmark->precision,
                          "size", json_object_get(request, "size"), "params",
                          json_object_get(request, "params")));
    int isas = 1;
    while (registry_kernels(benchmark, worker_model, isas))
        isas++;
    /* Ranks on unlike CPUs must make the same number of jobs. */
    isas = -(int)ranks_max(-isas);

    for (int isa = 0; isa < isas; isa++) {
        struct job job;
        setup_open(&job, request);
        job.kernels = registry_kernels(benchmark, worker_model, isa);
        setup_create(&job);
        for (int kernel = 0; benchmark->kernels[kernel].name; kernel++)
            if (is_wanted(json_object_get(request, "kernels"), benchmark->kernels[kernel].name))
                check_kernel(&job, kernel, tally);
        job_release(&job);
    }
}

static void check_case(const struct benchmark *benchmark, const char *text, json_t *narrowing,
                       struct tally *tally)
{
    json_t *request = json_loads(text, 0, NULL);
    if (!request)
        fatal(OUTCOME_FAILED, "%s has a malformed check case: %s", benchmark->name, text);
    json_t *most_ranks = json_object_get(request, "max_ranks");
    bool has_room = !most_ranks || ranks.count <= json_integer_value(most_ranks);
    json_object_update_recursive(request, narrowing);

    for (int variant = 0; has_room && can_run(benchmark, request) && variant < VARIANTS;
         variant++) {
        if (!benchmark->algorithms[variant] ||
            !is_wanted(json_object_get(narrowing, "variant"), variant_names[variant]))
            continue;
        json_object_update_new(request,
                               json_pack("{ss ss ss}", "benchmark", benchmark->name, "precision",
                                         benchmark->precision, "variant", variant_names[variant]));
        check_request(benchmark, request, tally);
    }
    json_decref(request);
}

enum outcome command_check(json_t *request)
{
    static const char *const as_requested[] = {"{}", NULL};
    struct tally tally = {0};
    devices_count();
    for (const struct benchmark *each = registry_benchmarks(); each; each = each->next) {
        if (!registry_has(each) || !benchmark_takes_ranks(each, ranks.count) ||
            !is_wanted(json_object_get(request, "benchmark"), each->name) ||
            !is_wanted(json_object_get(request, "precision"), each->precision))
            continue;
        const char *const *cases =
            json_object_get(request, "size") ? as_requested : each->check_cases;
        for (; *cases; cases++)
            check_case(each, *cases, request, &tally);
    }
    if (!tally.passed && !tally.failed)
        fatal(OUTCOME_WRONG_REQUEST, "nothing in this worker matches the request");
    if (ranks.rank == 0)
        printf("%d right, %d wrong\n", tally.passed, tally.failed);
    return tally.failed ? OUTCOME_FAILED : OUTCOME_OK;
}
