#include "bench/harness/setup.h"

#include "bench/harness/channel.h"
#include "bench/harness/devices.h"
#include "bench/harness/params.h"
#include "bench/harness/placement.h"
#include "bench/harness/ranks.h"
#include "bench/harness/registry.h"
#include "bench/harness/search.h"
#include "bench/models/host/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Room for the runtime, the staging buffer and alignment. */
static const double RESERVE_BYTES = 64 << 20;

static const struct benchmark *find_benchmark(const char *name, const char *precision)
{
    for (const struct benchmark *each = registry_benchmarks(); each; each = each->next)
        if (!strcmp(each->name, name) && !strcmp(each->precision, precision) && registry_has(each))
            return each;
    fatal(OUTCOME_WRONG_REQUEST, "this worker has no %s in %s", name, precision);
}

static enum variant find_variant(const struct benchmark *benchmark, const char *name)
{
    for (enum variant variant = 0; variant < VARIANTS; variant++)
        if (benchmark->algorithms[variant] && !strcmp(variant_names[variant], name))
            return variant;
    fatal(OUTCOME_WRONG_REQUEST, "%s has no variant %s", benchmark->name, name);
}

static void read_request(struct job *job, json_t *request)
{
    const char *name, *variant, *precision;
    json_int_t size;
    json_t *params = NULL;
    json_error_t error;
    if (json_unpack_ex(request, &error, 0, "{ss ss ss sI s?o}", "benchmark", &name, "variant",
                       &variant, "precision", &precision, "size", &size, "params", &params))
        fatal(OUTCOME_WRONG_REQUEST, "wrong request: %s", error.text);
    if (size < 1)
        fatal(OUTCOME_WRONG_REQUEST, "the size must be at least 1");

    const struct benchmark *benchmark = find_benchmark(name, precision);
    char why[REASON_BYTES];
    *job = (struct job){benchmark, find_variant(benchmark, variant), size,
                        .params = params_complete(benchmark, params, why)};
    if (!job->params)
        fatal(OUTCOME_WRONG_REQUEST, "%s", why);
    if (!benchmark_takes_ranks(benchmark, ranks.count))
        fatal(OUTCOME_WRONG_REQUEST, "%s does not run on %d ranks", name, ranks.count);
    job->memory = params_memory_kind(job->params);
    job->kernels = registry_kernels(benchmark, worker_model, 0);
    job->devices_used = (int)greatest(1, job_integer(job, "devices"));
}

static void require_same_devices(const struct job *job)
{
    struct identity first = job->device->identity;
    ranks_broadcast(&first, sizeof first, 0);
    for (int nth = 0; nth < job->devices_used; nth++) {
        const char *name = job_device(job, nth)->identity.name;
        if (strcmp(first.name, name) != 0)
            fatal(OUTCOME_CANNOT_RUN, "one record cannot describe both %s and %s", first.name,
                  name);
    }
}

static void open_devices(struct job *job, int first)
{
    int count = devices_count();
    if (first >= count || job->devices_used > count)
        fatal(OUTCOME_CANNOT_RUN, "%d device(s) from number %d were asked for, and %s sees %d",
              job->devices_used, first, worker_model->name, count);
    job->device = devices_open((first + ranks.node_rank * job->devices_used) % count);
    job->host_works = !job->device->identity.is_gpu;
    if (job->device->identity.is_gpu && count % job->devices_used &&
        ranks.node_count * job->devices_used > count)
        fatal(OUTCOME_CANNOT_RUN,
              "%d ranks with %d devices each would share only some of a node's %d devices",
              ranks.node_count, job->devices_used, count);
    require_same_devices(job);
}

void setup_open(struct job *job, json_t *request)
{
    read_request(job, request);
    ranks_choose_buffers(json_is_true(json_object_get(request, "gpu_aware_mpi")));
    open_devices(job, (int)json_integer_value(json_object_get(request, "device")));

    const struct identity *identity = &job->device->identity;
    int threads = (int)job_integer(job, "threads");
    if (identity->is_gpu && threads % identity->warp_size)
        fatal(OUTCOME_WRONG_REQUEST, "threads=%d is not a multiple of %d, the warp size of %s",
              threads, identity->warp_size, identity->name);
    if (identity->is_gpu && threads > search_most_threads(job))
        fatal(OUTCOME_CANNOT_RUN, "%s %s takes at most %d threads in a team of this worker's",
              variant_names[job->variant], job->benchmark->name, search_most_threads(job));
    if (job->memory == MEMORY_SYSTEM && !identity->reads_system_memory)
        fatal(OUTCOME_CANNOT_RUN, "memory=system needs HMM, ATS or XNACK, which %s lacks here",
              identity->name);
    if (worker_model->is_serial)
        threads = 1;
    placement_apply(identity->is_gpu ? 0 : threads, identity);
    job->queue = job_queue(job, job->device);
}

/* The ranks on this node that use this rank's devices. */
static double ranks_on_device(const struct job *job)
{
    /* A card's slices differ only in their UUIDs, and some cards have none. */
    const struct identity *identity = &job->device->identity;
    char name[sizeof identity->uuid + sizeof identity->bus_id];
    snprintf(name, sizeof name, "%s%s", identity->uuid, identity->bus_id);
    uint32_t key = 0;
    for (const char *letter = name; *letter; letter++)
        key = (key ^ (unsigned char)*letter) * 16777619U;
    return (double)ranks_sharing((int)(key >> 1)).count;
}

static void require_room(const struct job *job, double needed, double available, const char *where)
{
    if (needed + RESERVE_BYTES > available)
        fatal(OUTCOME_CANNOT_RUN, "%s at size %lld needs %.4g GB of %s memory, and %.4g GB is free",
              job->benchmark->name, (long long)job->size, (needed + RESERVE_BYTES) / 1e9, where,
              available / 1e9);
}

void setup_create(struct job *job)
{
    struct footprint need = job->benchmark->plan(job);
    const struct device *device = job->device;
    if (device->identity.is_gpu && job->memory == MEMORY_EXPLICIT)
        require_room(job, need.device_bytes * ranks_on_device(job),
                     (double)worker_target.free_memory(device->index), "device");
    else
        need.host_bytes += need.device_bytes;
    require_room(job, need.host_bytes * ranks.node_count, limits_free_memory(), "host");
    /* No rank allocates until all have seen what is free. */
    ranks_barrier();
    job->state = job->benchmark->create(job);
    job_wait(job);
}

static json_t *describe_resources(const struct job *job)
{
    json_t *resources = json_pack("{si}", "nodes", ranks.nodes);
    if (job->device->identity.is_gpu) {
        double sharing = ranks_on_device(job), most = ranks_max(sharing);
        json_object_set_new(resources, "devices",
                            json_integer(llround(ranks_sum(job->devices_used / sharing))));
        if (most > 1)
            json_object_set_new(resources, "ranks_per_device", json_integer(llround(most)));
        if (ranks.takes_device_buffers)
            json_object_set_new(resources, "gpu_aware_mpi", json_true());
    }
    if (job->host_works) {
        json_object_set_new(resources, "threads", json_integer(placement.threads));
        if (placement.oversubscribed)
            json_object_set_new(resources, "oversubscribed", json_true());
    }
    return resources;
}

json_t *setup_describe(const struct job *job)
{
    const struct identity *identity = &job->device->identity;
    const char *runtime = worker_model->runtime ? worker_model->runtime() : NULL;
    const char *techniques =
        job->kernels && job->variant == VARIANT_TUNED ? job->kernels->techniques : nullptr;
    return json_pack("{ss ss so so ss ss? ss* s{so so so}}", "device", identity->name,
                     "device_kind", identity->is_gpu ? "gpu" : "cpu", "device_uuid",
                     text_or_null(identity->uuid), "resources", describe_resources(job),
                     "algorithm", job->benchmark->algorithms[job->variant], "fp_policy",
                     job->kernels ? job->kernels->fp_policy : NULL, "techniques", techniques, "env",
                     "driver", text_or_null(identity->driver), "runtime", text_or_null(runtime),
                     "mpi", text_or_null(ranks.library));
}
