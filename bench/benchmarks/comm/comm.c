/* MPI between the ranks' buffers, as the miniapps use it. Every message of a repetition has a slot
 * of its own, so one that is lost, short or misplaced fails the check. */
#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/exchange.h"
#include "bench/harness/ranks.h"

enum { LATENCY, BANDWIDTH, ALLREDUCE };
enum { MOST_MESSAGES = 64, REPETITION_ELEMENTS = 1 << 20, MAX_SIZE = 1 << 30 };

struct comm {
    struct job *job;
    int messages;
    size_t message_bytes;
    struct buffer *sent, *received;
    int partner; /* -1 for the last of an odd number */
    bool leads;

    struct requests requests;
    struct exchange *exchange; /* these two are null where MPI takes the buffers themselves */
    struct buffer *staging;
};

static int messages_of(const struct job *job)
{
    return (int)least(MOST_MESSAGES, greatest(1, REPETITION_ELEMENTS / job->size));
}

static enum memory_kind memory_of(const struct job *job)
{
    return job_choice(job, "buffers") ? MEMORY_EXPLICIT : MEMORY_PINNED;
}

/* Rank r sends (r + 1) times this, so that sums over up to 2^16 ranks are exact. */
static double base_value(int64_t index)
{
    return 1 + index_hash(index, 0) % (1U << 20);
}

static void write_sent(void *values, struct span span, const void *context)
{
    (void)context;
    for (int64_t i = 0; i < span.count; i++)
        ((double *)values)[i] = (ranks.rank + 1) * base_value(span.first + i);
}

static struct footprint plan(const struct job *job)
{
    if (job->size > MAX_SIZE)
        fatal(OUTCOME_WRONG_REQUEST, "comm takes at most %d elements", MAX_SIZE);
    double bytes = 2.0 * messages_of(job) * (double)job->size * sizeof(double);
    bool on_device = memory_of(job) == MEMORY_EXPLICIT;
    bool is_staged =
        exchange_stages(&(struct buffer){.kind = memory_of(job), .device = job->device});
    return (struct footprint){on_device ? bytes : 0, !on_device || is_staged ? bytes : 0};
}

/* The first half of the ranks pairs with the second, which crosses nodes if there are two. */
static void *create(struct job *job)
{
    struct comm *comm = job_allocate(job, sizeof *comm);
    int pairs = ranks.count / 2;
    *comm = (struct comm){job, messages_of(job), (size_t)job->size * sizeof(double),
                          .leads = ranks.rank < pairs};
    comm->partner = ranks.rank < 2 * pairs ? (ranks.rank + pairs) % (2 * pairs) : -1;

    size_t bytes = (size_t)comm->messages * comm->message_bytes;
    comm->sent = job_buffer(job, memory_of(job), bytes);
    comm->received = job_buffer(job, memory_of(job), bytes);
    array_fill(job, array_of_reals(comm->sent), write_sent, NULL);
    if (exchange_stages(comm->sent)) {
        comm->exchange = exchange_create(job, job->queue, bytes);
        comm->staging = job_buffer(job, MEMORY_PINNED, comm->message_bytes);
    }
    return comm;
}

static void poison(void *state, int kernel)
{
    (void)kernel;
    struct comm *comm = state;
    array_poison(comm->job, array_of_reals(comm->received));
}

static void reset(void *state, int kernel)
{
    struct comm *comm = state;
    if (kernel == ALLREDUCE)
        queue_copy(comm->job->queue,
                   (struct copy){comm->received, 0, comm->sent, 0, comm->sent->bytes});
}

/* Without staging, the exchange's waits and clock reads would be a good part of a short message. */
static void move(struct comm *comm, struct span slots, bool outgoing)
{
    const struct buffer *buffer = outgoing ? comm->sent : comm->received;
    const size_t bytes = comm->message_bytes;
    for (int64_t slot = slots.first; slot < slots.first + slots.count; slot++) {
        struct message message = {buffer, (size_t)slot * bytes, bytes, comm->partner};
        char *data = (char *)buffer->data + message.offset;
        if (comm->exchange)
            (outgoing ? exchange_send : exchange_receive)(comm->exchange, message);
        else if (slots.count == 1)
            ranks_pass(data, bytes, comm->partner, outgoing);
        else if (outgoing)
            ranks_begin_send(&comm->requests, data, bytes, comm->partner, 0);
        else
            ranks_begin_receive(&comm->requests, data, bytes, comm->partner, 0);
    }
    if (comm->exchange) {
        exchange_begin(comm->exchange);
        exchange_finish(comm->exchange);
    } else {
        ranks_wait(&comm->requests);
    }
}

static void reduce(struct comm *comm, int slot)
{
    const size_t bytes = comm->message_bytes, offset = (size_t)slot * bytes;
    const int count = (int)comm->job->size;
    if (!comm->staging) {
        ranks_reduce((double *)comm->received->data + (size_t)slot * count, count, REDUCE_SUM);
        return;
    }
    job_copy_now(comm->job, (struct copy){comm->staging, 0, comm->received, offset, bytes},
                 PHASE_REDUCTION);
    ranks_reduce(comm->staging->data, count, REDUCE_SUM);
    job_copy_now(comm->job, (struct copy){comm->received, offset, comm->staging, 0, bytes},
                 PHASE_REDUCTION);
}

static void run(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    struct comm *comm = state;
    job_phase(comm->job, kernel == ALLREDUCE ? PHASE_REDUCTION : PHASE_COMMUNICATION);
    if (kernel == ALLREDUCE) {
        for (int slot = 0; slot < comm->messages; slot++)
            reduce(comm, slot);
    } else if (comm->partner >= 0 && kernel == BANDWIDTH) {
        move(comm, (struct span){0, comm->messages}, comm->leads);
    } else if (comm->partner >= 0) {
        for (int slot = 0; slot < comm->messages; slot++) {
            move(comm, (struct span){slot, 1}, comm->leads);
            move(comm, (struct span){slot, 1}, !comm->leads);
        }
    }
}

static bool read_received(const void *values, struct span span, void *factor)
{
    for (int64_t i = 0; i < span.count; i++) {
        double found = ((const double *)values)[i];
        double expected = *(double *)factor * base_value(span.first + i);
        if (found != expected)
            return check_failed("element %lld arrived as %.17g, not %.17g",
                                (long long)span.first + i, found, expected);
    }
    return true;
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    struct comm *comm = state;
    comm->job->check_method = CHECK_EXACT;
    bool only_sent = kernel == BANDWIDTH && comm->leads;
    if (kernel != ALLREDUCE && (comm->partner < 0 || only_sent))
        return true;
    double factor = kernel == ALLREDUCE ? ranks.count * (ranks.count + 1.0) / 2 : comm->partner + 1;
    return array_inspect(comm->job, array_of_reals(comm->received), read_received, &factor);
}

/* Items are the messages that follow one another, so that a time is per message, one way. */
static struct work work(const void *state, int kernel)
{
    const struct comm *comm = state;
    double items = comm->messages * (kernel == LATENCY ? 2.0 : 1.0);
    int at_once = kernel == ALLREDUCE ? ranks.count : ranks.count / 2;
    return (struct work){.items = items, .bytes = items * at_once * (double)comm->message_bytes};
}

static void report(void *state, int kernel, json_t *details)
{
    (void)kernel;
    exchange_report(((struct comm *)state)->sent, details);
}

static const struct kernel_info kernels[] = {
    [LATENCY] = {"latency", UNIT_US},
    [BANDWIDTH] = {"bandwidth", UNIT_GB_S},
    [ALLREDUCE] = {"allreduce", UNIT_US},
    {0},
};

static const struct param params[] = {
    {"buffers", "Where the messages start and end", "\"device\"",
     .choices = (const char *const[]){"host", "device", NULL}},
    {0},
};

static const char *const check_cases[] = {
    "{\"size\": 1}",
    "{\"size\": 300007}",
    "{\"size\": 1031, \"params\": {\"buffers\": \"host\"}}",
    NULL,
};

static struct benchmark comm_benchmark = {
    .name = "comm",
    .version = 1,
    .summary = "Probe: latency, bandwidth and allreduce between MPI ranks",
    .size_meaning = "elements",
    .default_size = 1 << 17,
    .algorithms = {"pairs-and-allreduce"},
    .kernels = kernels,
    .params = params,
    .runs_no_kernels = true,
    .min_ranks = 2,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .reset = reset,
    .run = run,
    .check = check,
    .work = work,
    .report = report,
};
BENCHMARK_REGISTER(comm_benchmark)
