/* The rate between host and device, for each kind of memory on the host's side. */
#include "bench/benchmarks/transfer/transfer.h"

#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"

#include <malloc.h>
#include <string.h>

enum { TO_DEVICE, TO_HOST };
enum way { PAGEABLE, PINNED, MANAGED, SYSTEM };
enum { FRESH_PAGES_FROM_BYTES = 4096 };

struct transfer {
    struct job *job;
    enum way way;
    struct buffer *device, *host;
    struct buffer *arrival; /* where the data ends on its way to the host */
    struct queue *cpu;
};

static bool kernels_take(enum memory_kind kind)
{
    return worker_model->kernel_memory & 1U << kind;
}

/* On AMD, managed memory stays on the host unless it comes from HIP and XNACK is on. */
static bool managed_memory_migrates(void)
{
    if (!strcmp(worker_target.name, "nvidia"))
        return true;
    char why[REASON_BYTES];
    struct identity identity = {0};
    if (!strcmp(worker_model->name, "hip") && worker_target.count(why))
        worker_target.identify(0, &identity);
    return identity.reads_system_memory;
}

static bool has_way(int way)
{
    switch (way) {
    case PAGEABLE:
        return kernels_take(MEMORY_EXPLICIT);
    case PINNED:
        return kernels_take(MEMORY_EXPLICIT) && worker_model->pins_memory;
    case MANAGED:
        return kernels_take(MEMORY_MANAGED) && managed_memory_migrates();
    case SYSTEM:
        return kernels_take(MEMORY_SYSTEM);
    default:
        return true;
    }
}

static struct footprint plan(const struct job *job)
{
    double bytes = (double)job->size * sizeof(double);
    int copies = job_choice(job, "memory") == MANAGED ? 2 : 1;
    return (struct footprint){copies * bytes, copies * bytes};
}

static void *create(struct job *job)
{
    static const enum memory_kind kinds[] = {MEMORY_SYSTEM, MEMORY_PINNED, MEMORY_MANAGED,
                                             MEMORY_SYSTEM};
    struct transfer *transfer = job_allocate(job, sizeof *transfer);
    size_t bytes = (size_t)job->size * sizeof(double);
    transfer->job = job;
    transfer->way = (enum way)job_choice(job, "memory");
    /* Otherwise malloc hands back the pages that it was last given, wherever they now are. */
    if (transfer->way == SYSTEM)
        mallopt(M_MMAP_THRESHOLD, FRESH_PAGES_FROM_BYTES);
    transfer->device = job_buffer(job, MEMORY_EXPLICIT, bytes);
    transfer->arrival = transfer->host = job_buffer(job, kinds[transfer->way], bytes);
    if (transfer->way == MANAGED) {
        transfer->cpu = job_queue(job, job_host(job));
        transfer->arrival = job_buffer(job, MEMORY_SYSTEM, bytes);
    }
    return transfer;
}

static void write_indices(void *values, struct span span, const void *context)
{
    (void)context;
    for (int64_t i = 0; i < span.count; i++)
        ((double *)values)[i] = (double)(span.first + i + 1);
}

static bool read_indices(const void *values, struct span span, void *context)
{
    (void)context;
    for (int64_t i = 0; i < span.count; i++)
        if (((const double *)values)[i] != (double)(span.first + i + 1))
            return check_failed("element %lld arrived as %.17g, not %lld",
                                (long long)span.first + i, ((const double *)values)[i],
                                (long long)span.first + i + 1);
    return true;
}

static struct buffer *source(const struct transfer *transfer, int kernel)
{
    return kernel == TO_DEVICE ? transfer->host : transfer->device;
}

static struct buffer *destination(const struct transfer *transfer, int kernel)
{
    return kernel == TO_DEVICE ? transfer->device : transfer->arrival;
}

static void copy_by_kernel(struct job *job, const struct buffer *to, const struct buffer *from,
                           const struct launch *launch)
{
    const struct transfer_kernels *model = job->kernels->table;
    model->copy(to->data, from->data, job->size, launch);
}

static void poison(void *state, int kernel)
{
    struct transfer *transfer = state;
    array_fill(transfer->job, array_of_reals(source(transfer, kernel)), write_indices, NULL);
    array_poison(transfer->job, array_of_reals(destination(transfer, kernel)));
}

/* A driver moves pages that the device uses often, and stops moving those that go to and fro. So
 * each repetition gets new ones, touched first on the side where they are to start. */
static void reset(void *state, int kernel)
{
    struct transfer *transfer = state;
    struct job *job = transfer->job;
    if (transfer->way != MANAGED && transfer->way != SYSTEM)
        return;
    buffer_release(transfer->host);
    buffer_allocate(transfer->host);
    if (kernel == TO_DEVICE)
        array_fill(job, array_of_reals(transfer->host), write_indices, NULL);
    else if (transfer->way == SYSTEM)
        array_poison(job, array_of_reals(transfer->host));
    else
        copy_by_kernel(job, transfer->host, transfer->device, &(struct launch){job->queue});
}

static void run(void *state, int kernel, const struct launch *launch)
{
    struct transfer *transfer = state;
    const struct buffer *to = destination(transfer, kernel), *from = source(transfer, kernel);
    if (transfer->way == PAGEABLE || transfer->way == PINNED)
        queue_copy(launch->queue, (struct copy){.to = to, .from = from, .bytes = to->bytes});
    else if (transfer->way == MANAGED && kernel == TO_HOST)
        queue_copy(transfer->cpu,
                   (struct copy){.to = to, .from = transfer->host, .bytes = to->bytes});
    else
        copy_by_kernel(transfer->job, to, from, launch);
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    struct transfer *transfer = state;
    transfer->job->check_method = CHECK_EXACT;
    return array_inspect(transfer->job, array_of_reals(destination(transfer, kernel)), read_indices,
                         NULL);
}

static struct work work(const void *state, int kernel)
{
    (void)kernel;
    double n = (double)((const struct transfer *)state)->job->size;
    return (struct work){.items = n, .bytes = n * sizeof(double)};
}

static const struct param params[] = {
    {"memory", "The memory on the host's side", "\"pageable\"",
     .choices = (const char *const[]){"pageable", "pinned", "managed", "system", NULL},
     .is_offered = has_way},
    {0},
};

static const char *const check_cases[] = {
    "{\"size\": 1}",
    "{\"size\": 40009}",
    "{\"size\": 1031, \"params\": {\"memory\": \"pinned\"}}",
    "{\"size\": 1031, \"params\": {\"memory\": \"managed\"}}",
    "{\"size\": 1031, \"params\": {\"memory\": \"system\"}}",
    NULL,
};

static struct benchmark transfer_benchmark = {
    .name = "transfer",
    .version = 1,
    .summary = "Probe: the rate between host and device",
    .size_meaning = "elements",
    .default_size = 1 << 25,
    .algorithms = {"one-transfer"},
    .kernels = (const struct kernel_info[]){{"to_device", UNIT_GB_S}, {"to_host", UNIT_GB_S}, {0}},
    .params = params,
    .max_ranks = 1,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .reset = reset,
    .run = run,
    .check = check,
    .work = work,
};
BENCHMARK_REGISTER(transfer_benchmark)
