/* The time from starting a kernel until the host knows that it has ended. Each launch has a ticket
 * and a result of its own, so one that is left out fails the check. */
#include "bench/benchmarks/launch/launch.h"

#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"

/* The sums are of whole numbers, and these limits keep them exact in any order. */
enum { VALUE_BITS = 8, TICKET_BITS = 12 };
static const int64_t MAX_SIZE = 1LL << (DBL_MANT_DIG - VALUE_BITS - TICKET_BITS);

enum { EMPTY, REDUCTION, KERNELS };

struct launches {
    struct job *job;
    int count;
    struct buffer *values, *results[KERNELS];
};

static int32_t input(int64_t index)
{
    return 1 + (int32_t)(index_hash(index, 0) % (1U << VALUE_BITS));
}

static void write_values(void *values, struct span span, const void *context)
{
    (void)context;
    for (int64_t i = 0; i < span.count; i++)
        ((double *)values)[i] = input(span.first + i);
}

static struct footprint plan(const struct job *job)
{
    if (job->size > MAX_SIZE)
        fatal(OUTCOME_WRONG_REQUEST, "launch takes at most %lld elements", (long long)MAX_SIZE);
    return (struct footprint){.device_bytes = (double)job->size * sizeof(double)};
}

static void *create(struct job *job)
{
    struct launches *launches = job_allocate(job, sizeof *launches);
    launches->job = job;
    launches->count = (int)job_integer(job, "launches");
    size_t result_bytes = (size_t)launches->count * sizeof(double);
    launches->results[EMPTY] = job_buffer(job, MEMORY_EXPLICIT, result_bytes);
    launches->results[REDUCTION] = job_buffer(job, MEMORY_PINNED, result_bytes);
    launches->values = job_buffer(job, MEMORY_EXPLICIT, (size_t)job->size * sizeof(double));
    array_fill(job, array_of_reals(launches->values), write_values, NULL);
    return launches;
}

static void poison(void *state, int kernel)
{
    struct launches *launches = state;
    array_poison(launches->job, array_of_reals(launches->results[kernel]));
}

static void run(void *state, int kernel, const struct launch *launch)
{
    struct launches *launches = state;
    const struct launch_kernels *model = launches->job->kernels->table;
    const int64_t n = launches->job->size;
    double *results = launches->results[kernel]->data;
    for (int nth = 0; nth < launches->count; nth++) {
        if (kernel == EMPTY)
            model->empty(n, nth + 1, results + nth, launch);
        else
            model->reduction(n, nth + 1, launches->values->data, results + nth, launch);
        queue_wait(launch->queue);
    }
}

static bool read_results(const void *values, struct span span, void *for_each_ticket)
{
    for (int64_t i = 0; i < span.count; i++) {
        long long ticket = span.first + i + 1;
        double found = ((const double *)values)[i];
        double expected = (double)ticket * *(double *)for_each_ticket;
        if (found != expected)
            return check_failed("launch %lld gave %.17g, not %.17g", ticket, found, expected);
    }
    return true;
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    struct launches *launches = state;
    launches->job->check_method = CHECK_EXACT;
    int64_t sum = 0;
    for (int64_t i = 0; kernel == REDUCTION && i < launches->job->size; i++)
        sum += input(i);
    return array_inspect(launches->job, array_of_reals(launches->results[kernel]), read_results,
                         &(double){kernel == REDUCTION ? (double)sum : 1});
}

static struct work work(const void *state, int kernel)
{
    (void)kernel;
    return (struct work){.items = ((const struct launches *)state)->count};
}

static const struct param params[] = {
    {"launches", "Launches in a repetition, each waited for", "100", PARAM_INTEGER, 1,
     1 << TICKET_BITS},
    {0},
};

static const char *const check_cases[] = {
    "{\"size\": 1, \"params\": {\"launches\": 3}}",
    "{\"size\": 1031, \"params\": {\"launches\": 2}}",
    NULL,
};

static struct benchmark launch_benchmark = {
    .name = "launch",
    .version = 1,
    .summary = "Probe: the time to launch a kernel and wait for it",
    .size_meaning = "elements",
    .default_size = 1024,
    .algorithms = {"launch-and-wait"},
    .kernels = (const struct kernel_info[]){{"empty", UNIT_US}, {"reduction", UNIT_US}, {0}},
    .params = params,
    .max_ranks = 1,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .run = run,
    .check = check,
    .work = work,
};
BENCHMARK_REGISTER(launch_benchmark)
