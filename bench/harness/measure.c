#include "bench/harness/measure.h"

#include "bench/harness/channel.h"
#include "bench/harness/disturbance.h"
#include "bench/harness/energy.h"
#include "bench/harness/placement.h"
#include "bench/harness/ranks.h"
#include "bench/harness/repetition.h"
#include "bench/harness/sampling.h"
#include "bench/harness/search.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Warm-up, as a share of the cap on sampling. */
static const double WARM_UP_SHARE = 0.1;

struct measurement {
    struct sampling sampling;
    double phases[MAX_SAMPLES][PHASES];
    struct disturbance disturbance;
    struct meters meters;
    struct condition condition;
};

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {
        [UNIT_GB_S] = "GB/s",
        [UNIT_GFLOP_S] = "GFLOP/s",
        [UNIT_GIT_S] = "Git/s",
        [UNIT_GLUP_S] = "GLUP/s",
        [UNIT_MCELLS_S] = "Mcells/s",
        [UNIT_GINTERACTIONS_S] = "Ginteractions/s",
        [UNIT_US] = "us",
    };
    return names[unit];
}

static double figure(enum unit unit, struct work work, double seconds)
{
    switch (unit) {
    case UNIT_GB_S:
        return work.bytes / seconds / 1e9;
    case UNIT_GFLOP_S:
        return work.flops / seconds / 1e9;
    case UNIT_MCELLS_S:
        return work.items / seconds / 1e6;
    case UNIT_US:
        return seconds / work.items * 1e6;
    default:
        return work.items / seconds / 1e9;
    }
}

static void warm_up(struct job *job, int kernel, const struct launch *launch, struct effort effort)
{
    double spent = 0;
    do
        spent += repetition_time(job, kernel, launch).spent_seconds;
    while (!effort.profiled && spent < WARM_UP_SHARE * effort.seconds);
}

static void mark_range(const struct job *job, int kernel, bool begins)
{
    char name[REASON_BYTES];
    snprintf(name, sizeof name, "%s/%s", job->benchmark->name,
             job->benchmark->kernels[kernel].name);
    if (worker_model->mark_range)
        worker_model->mark_range(begins ? name : NULL);
}

static void take_samples(struct job *job, int kernel, const struct launch *launch,
                         struct measurement *measurement)
{
    struct sampling *sampling = &measurement->sampling;
    struct cpu_counters start, end;
    disturbance_read_counters(&start, job->host_works);
    while (!sampling_is_done(sampling)) {
        struct repetition repetition = repetition_time(job, kernel, launch);
        memcpy(measurement->phases[sampling->count], job->phase_seconds, sizeof job->phase_seconds);
        sampling->samples[sampling->count++] = repetition.seconds;
        sampling->spent_seconds += repetition.spent_seconds;
    }
    disturbance_read_counters(&end, job->host_works);
    meters_watch(&measurement->meters, &measurement->condition);
    measurement->disturbance = disturbance_assess_cpu(
        &start, &end, sampling, job->host_works ? placement.threads : 1, placement.oversubscribed);
    measurement->disturbance.gpu_throttling = measurement->condition.slowed > 0;
    measurement->disturbance.gpu_shared = meters_detect_other_process(&measurement->meters);
}

/* Those of the sample nearest the median, as the mean over ranks. */
static json_t *describe_phases(struct measurement *measurement)
{
    double *seconds = measurement->phases[sampling_typical(&measurement->sampling)];
    ranks_reduce(seconds, PHASES, REDUCE_SUM);

    static const char *const names[PHASES] = {"compute", "communication", "copy", "reduction"};
    json_t *phases = json_object();
    for (int phase = 0; phase < PHASES; phase++)
        json_object_set_new(phases, names[phase], json_real(seconds[phase] / ranks.count));
    return phases;
}

static json_t *describe_tuning(const struct job *job, const struct launch *launch)
{
    json_t *tuning = json_object();
    if (launch->teams)
        json_object_set_new(tuning, "teams", json_integer(launch->teams));
    if (launch->threads)
        json_object_set_new(tuning, "threads", json_integer(launch->threads));
    if (search_strategies(job) > 1)
        json_object_set_new(tuning, "strategy",
                            json_string(job->kernels->strategies[launch->strategy]));
    if (job->kernels && *job->kernels->isa)
        json_object_set_new(tuning, "isa", json_string(job->kernels->isa));
    if (job->host_works)
        json_object_set_new(tuning, "pinned", json_boolean(placement.pinned));
    return tuning;
}

static json_t *describe_env(const struct job *job, const struct measurement *measurement)
{
    json_t *env = json_object();
    if (job->device->identity.is_gpu)
        meters_describe(measurement->condition, env);
    else
        meters_describe_power_limit(measurement->condition, env);
    if (measurement->meters.sockets)
        json_object_set_new(env, "sockets", json_integer(measurement->meters.sockets));
    return env;
}

static json_t *describe_result(struct job *job, int kernel, struct measurement *measurement)
{
    const struct sampling *sampling = &measurement->sampling;
    const struct benchmark *benchmark = job->benchmark;
    double median = sampling_median(sampling);
    struct work work = benchmark->work(job->state, kernel);
    double value = figure(benchmark->kernels[kernel].unit, work, median);
    if (!isfinite(value) || value <= 0)
        fatal(OUTCOME_FAILED, "%g items in %g s give no figure", work.items, median);

    json_t *samples = json_array();
    for (int i = 0; i < sampling->count; i++)
        json_array_append_new(samples, json_real(round(sampling->samples[i] * 1e9) / 1e9));
    json_t *details = json_pack("{sb}", "steady", sampling_is_steady(sampling));
    job->sampling = sampling;
    if (benchmark->report)
        benchmark->report(job->state, kernel, details);
    job->sampling = NULL;
    json_t *env = describe_env(job, measurement);
    json_t *fields = json_pack(
        "{ss sf so s{sf sf sf} so so* so}", "status", "ok", "value", value, "samples", samples,
        "work", "items", work.items, "bytes", work.bytes, "flops", work.flops, "details", details,
        "phases", ranks_max(job->has_phases) > 0 ? describe_phases(measurement) : NULL, "env", env);
    json_object_set_new(fields, "check", job_describe_check(job));
    disturbance_describe(measurement->disturbance, fields);
    return fields;
}

static json_t *describe_failure(const char *reason)
{
    return json_pack("{ss ss}", "status", "failed", "reason", reason);
}

/* The samples are checked and reported before the energy window, since benchmarks report on their
 * latest repetitions. The window's output then has a check of its own. */
static json_t *conclude(struct job *job, int kernel, const struct launch *launch,
                        struct measurement *measurement, double energy_seconds)
{
    const char *failure = repetition_check(job, kernel, launch);
    if (failure)
        return describe_failure(failure);
    json_auto_t *fields = describe_result(job, kernel, measurement);
    bool repeated;
    json_object_set_new(fields, "energy",
                        energy_measure(&measurement->meters, job, kernel, launch, energy_seconds,
                                       sampling_median(&measurement->sampling), &repeated));
    failure = repeated ? repetition_check(job, kernel, launch) : NULL;
    return failure ? describe_failure(failure) : json_incref(fields);
}

static json_t *describe_jit(const struct jit_seconds *jit)
{
    double seconds[] = {jit->cold, jit->cached};
    ranks_reduce(seconds, 2, REDUCE_MAX);
    return json_pack("{sf sf}", "cold_seconds", seconds[0], "cached_seconds", seconds[1]);
}

json_t *measure_kernel(struct job *job, int kernel, struct effort effort)
{
    const struct benchmark *benchmark = job->benchmark;
    struct measurement measurement = {.sampling = {effort.seconds, effort.repetitions},
                                      .condition = CONDITION_UNKNOWN};
    meters_open(&measurement.meters, job);
    double busy_before = repetition_total_seconds();

    /* The first run loads code and faults pages in. Poison comes after the search, or another
     * shape's output could pass for that of the timed one. */
    struct launch launch = search_start(job);
    double first_seconds = repetition_time(job, kernel, &launch).seconds;
    launch = search_launch(job, kernel);
    if (benchmark->calibrate)
        benchmark->calibrate(job->state, kernel, &launch);
    benchmark->poison(job->state, kernel);
    if (first_seconds < effort.seconds || job->memory != MEMORY_EXPLICIT)
        warm_up(job, kernel, &launch, effort);

    if (effort.profiled)
        mark_range(job, kernel, true);
    take_samples(job, kernel, &launch, &measurement);
    if (effort.profiled)
        mark_range(job, kernel, false);

    json_t *fields = conclude(job, kernel, &launch, &measurement, effort.energy_seconds);
    meters_close(&measurement.meters);
    json_object_update_new(
        fields, json_pack("{ss so sf sf}", "kernel", benchmark->kernels[kernel].name, "tuning",
                          describe_tuning(job, &launch), "first_run_seconds", first_seconds,
                          "busy_seconds", repetition_total_seconds() - busy_before));
    if (worker_model->jit)
        json_object_set_new(fields, "jit", describe_jit(worker_model->jit));
    return fields;
}
