/* The `probe-mpi` command: passes the job's kind of device memory to every MPI operation that the
 * benchmarks give it to, and checks what arrives. An MPI that cannot take it may crash or hang, so
 * the probe is a launch of its own. */
#include "bench/harness/arrays.h"
#include "bench/harness/commands.h"
#include "bench/harness/ranks.h"
#include "bench/harness/setup.h"

/* In doubles. MPI libraries change protocol with a message's length. */
static constexpr int64_t MAX_LENGTH = 131075;
static const int64_t message_lengths[] = {1, 1031, MAX_LENGTH};

struct pattern {
    const char *operation;
    double factor;
};

static double get_value(const struct pattern *pattern, int64_t index)
{
    return pattern->factor * (double)(index + 1);
}

static void write_pattern(void *values, struct span span, const void *context)
{
    for (int64_t i = 0; i < span.count; i++)
        ((double *)values)[i] = get_value(context, span.first + i);
}

static bool check_pattern(const void *values, struct span span, void *context)
{
    for (int64_t i = 0; i < span.count; i++)
        if (((const double *)values)[i] != get_value(context, span.first + i))
            return false;
    return true;
}

static void require_pattern(struct job *job, struct array array, struct pattern pattern)
{
    if (!array_inspect(job, array, check_pattern, &pattern))
        fatal(OUTCOME_FAILED, "%s of %lld doubles in device memory gave wrong data on rank %d",
              pattern.operation, (long long)array.count, ranks.rank);
}

/* Each pair of ranks may have a transport of its own, so every rank sends to every other. */
static void probe_messages(struct job *job, struct array sent, struct array received)
{
    const size_t bytes = (size_t)sent.count * sizeof(double);
    array_fill(job, sent, write_pattern, &(struct pattern){.factor = ranks.rank + 1});
    for (int distance = 1; distance < ranks.count; distance++) {
        const int source = (ranks.rank + ranks.count - distance) % ranks.count;
        struct requests requests = {};
        array_poison(job, received);
        ranks_begin_receive(&requests, received.buffer->data, bytes, source, 0);
        ranks_begin_send(&requests, sent.buffer->data, bytes, (ranks.rank + distance) % ranks.count,
                         0);
        ranks_wait(&requests);
        require_pattern(job, received, (struct pattern){"MPI_Irecv", source + 1});
    }
}

static void probe_reduction(struct job *job, struct array array)
{
    array_fill(job, array, write_pattern, &(struct pattern){.factor = ranks.rank + 1});
    ranks_reduce(array.buffer->data, (int)array.count, REDUCE_SUM);
    require_pattern(job, array,
                    (struct pattern){"MPI_Allreduce", ranks.count * (ranks.count + 1.0) / 2});
}

static void probe_gather(struct job *job, struct array array)
{
    const struct pattern pattern = {"MPI_Allgatherv", 1};
    const struct span share = ranks_share(array.count);
    array_poison(job, array);
    array_fill(job, (struct array){array.buffer, sizeof(double), share.first, share.count},
               write_pattern, &pattern);
    ranks_gather_all(array.buffer->data, array.count, sizeof(double));
    require_pattern(job, array, pattern);
}

enum outcome command_probe_mpi(json_t *request)
{
    if (!ranks_claim_device_support())
        return OUTCOME_CANNOT_RUN;
    struct job job;
    setup_open(&job, request);
    const struct buffer *sent = job_buffer(&job, job.memory, MAX_LENGTH * sizeof(double));
    const struct buffer *received = job_buffer(&job, job.memory, sent->bytes);
    for (size_t i = 0; i < sizeof message_lengths / sizeof *message_lengths; i++) {
        const struct array array = {received, sizeof(double), 0, message_lengths[i]};
        probe_messages(&job, (struct array){sent, sizeof(double), 0, array.count}, array);
        probe_reduction(&job, array);
        probe_gather(&job, array);
    }
    ranks_barrier();
    job_release(&job);
    return OUTCOME_OK;
}
