#include "bench/harness/meters.h"

#include "bench/harness/placement.h"
#include "bench/harness/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A rank's use of a meter. Ranks with fewer meters than others fill up with keys of 0. */
struct use {
    uint64_t key;
    double threads;
};

struct meter *meters_add(struct meters *meters)
{
    struct meter *each = realloc(meters->each, (size_t)(meters->count + 1) * sizeof *each);
    if (!each)
        fatal(OUTCOME_FAILED, "no memory for the energy meters");
    meters->each = each;
    each[meters->count] = (struct meter){0};
    return &each[meters->count++];
}

static void add_gpu(struct meters *meters, const struct identity *gpu)
{
    struct meter *meter = meters_add(meters);
    if (worker_target.open_meter)
        worker_target.open_meter(gpu, meter);
    else
        snprintf(meter->why, REASON_BYTES, "this worker has no meter for its GPU");
    snprintf(meter->name, sizeof meter->name, "%s", gpu->bus_id);
}

/* Pods on one machine differ in their host names, and share the kernel's boot id. */
static uint64_t key_of(const struct meter *meter)
{
    static char machine[64];
    FILE *file = *machine ? NULL : fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file) {
        machine[fread(machine, 1, sizeof machine - 1, file)] = '\0';
        fclose(file);
    }
    char text[sizeof machine + sizeof meter->name];
    snprintf(text, sizeof text, "%s%s", machine, meter->name);
    uint64_t key = 0;
    for (const char *letter = text; *letter; letter++)
        key = (key ^ (unsigned char)*letter) * 0x100000001b3;
    return key;
}

static void note_reason(struct meters *meters, const char *why)
{
    if (!*meters->why)
        snprintf(meters->why, sizeof meters->why, "%s", why);
}

/* Keeps the meters that this rank is the first to use, and judges whether they are the job's. */
static void divide(struct meters *meters, double threads_a_package)
{
    int64_t slots = (int64_t)ranks_max(meters->count), total = slots * ranks.count;
    struct use *uses = calloc((size_t)total + 1, sizeof *uses);
    if (!uses)
        fatal(OUTCOME_FAILED, "no memory for the energy meters");
    struct use *own = uses + slots * ranks.rank;
    for (int i = 0; i < meters->count; i++)
        own[i] = (struct use){key_of(&meters->each[i]), threads_a_package};
    if (total)
        ranks_gather_all(uses, total, sizeof *uses);

    int kept = 0;
    for (int i = 0; i < meters->count; i++) {
        const struct meter *meter = &meters->each[i];
        bool is_first = true;
        double threads = 0;
        for (const struct use *use = uses; use < uses + total; use++) {
            is_first &= use >= &own[i] || use->key != own[i].key;
            threads += use->key == own[i].key ? use->threads : 0;
        }
        if (!is_first)
            continue;
        note_reason(meters, meter->why);
        if (meter->cores && (round(threads) < meter->cores || placement.oversubscribed))
            note_reason(meters, "a CPU package has one meter, and the job does not have all its "
                                "cores with a thread on each");
        meters->sockets += meter->cores > 0;
        meters->each[kept++] = *meter;
    }
    meters->count = kept;
    free(uses);
}

void meters_open(struct meters *meters, const struct job *job)
{
    *meters = (struct meters){.has_gpu = job->device->identity.is_gpu};
    for (int nth = 0; meters->has_gpu && nth < job->devices_used; nth++)
        add_gpu(meters, &job_device(job, nth)->identity);
    int packages = job->host_works ? meters_add_packages(meters) : 0;
    if (job->host_works && !packages)
        note_reason(meters, "/sys/devices/system/cpu does not say which packages the CPUs are in");
    divide(meters, packages ? (double)placement.threads / packages : 0);
    meters->sockets = (int)ranks_sum(meters->sockets);
    meters_agree(meters);
}

void meters_close(struct meters *meters)
{
    free(meters->each);
}

bool meters_agree(struct meters *meters)
{
    int rank = (int)ranks_max(*meters->why ? ranks.rank : -1);
    if (rank >= 0)
        ranks_broadcast(meters->why, sizeof meters->why, rank);
    return rank < 0;
}

void meters_watch(const struct meters *meters, struct condition *worst)
{
    for (const struct meter *meter = meters->each; meter < meters->each + meters->count; meter++) {
        struct condition now =
            meter->read_condition ? meter->read_condition(meter) : CONDITION_UNKNOWN;
        *worst = (struct condition){
            fmin(worst->clock_mhz, now.clock_mhz),
            fmin(worst->memory_clock_mhz, now.memory_clock_mhz),
            fmin(worst->power_limit, now.power_limit),
            fmax(worst->throttled, now.throttled),
            fmax(worst->slowed, now.slowed),
        };
    }
}

bool meters_detect_other_process(const struct meters *meters)
{
    /* A runtime may create a context on every visible GPU, so each rank of the node may be listed.
     */
    for (const struct meter *meter = meters->each; meter < meters->each + meters->count; meter++)
        if (meter->count_processes && meter->count_processes(meter) > ranks.node_count)
            return true;
    return false;
}

static json_t *least_over_ranks(double number)
{
    number = -ranks_max(isnan(number) ? -INFINITY : -number);
    return isfinite(number) ? json_real(number) : json_null();
}

void meters_describe_power_limit(struct condition worst, json_t *fields)
{
    json_object_set_new(fields, "power_limit", least_over_ranks(worst.power_limit));
}

void meters_describe(struct condition worst, json_t *fields)
{
    json_object_set_new(fields, "clock_mhz", least_over_ranks(worst.clock_mhz));
    json_object_set_new(fields, "memory_clock_mhz", least_over_ranks(worst.memory_clock_mhz));
    meters_describe_power_limit(worst, fields);
    double throttled = ranks_max(fmax(worst.throttled, -1));
    json_object_set_new(fields, "throttled",
                        throttled < 0 ? json_null() : json_boolean(throttled > 0));
}
