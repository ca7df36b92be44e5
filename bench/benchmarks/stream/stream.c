/* Memory bandwidth. The inputs are small whole numbers, so every result is exact in both
 * precisions, fused or not and in any order of summation, and the check allows no error at all. */
#include "bench/benchmarks/stream/stream.h"

#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/ranks.h"
#include "bench/models/host/threads.h"

#include <math.h>
#include <stdatomic.h>

/* Inputs run from 1 to 2^INPUT_BITS. A product fits f32's 24 bits, and MAX_SIZE of them fit
 * f64's 53. */
enum { INPUT_BITS = 8, SCALAR = 3 };
static const int64_t MAX_SIZE = 1LL << (DBL_MANT_DIG - 2 * INPUT_BITS);

struct stream {
    struct job *job;
    struct span share;
    struct buffer *a, *b, *c;
    struct stream_arrays arrays;
};

static const struct kernel_info kernels[] = {
    [STREAM_COPY] = {"copy", UNIT_GB_S},
    [STREAM_MUL] = {"mul", UNIT_GB_S},
    [STREAM_ADD] = {"add", UNIT_GB_S},
    [STREAM_TRIAD] = {"triad", UNIT_GB_S},
    [STREAM_DOT] = {"dot", UNIT_GB_S},
    [STREAM_NSTREAM] = {"nstream", UNIT_GB_S},
    {0},
};

/* For each element: the work, and the reference as a = b_times * b + c_times * c. */
static const struct definition {
    int arrays_moved, flops;
    int b_times, c_times;
} definitions[] = {
    [STREAM_COPY] = {2, 0, 1, 0}, [STREAM_MUL] = {2, 1, SCALAR, 0},
    [STREAM_ADD] = {3, 1, 1, 1},  [STREAM_TRIAD] = {3, 2, 1, SCALAR},
    [STREAM_DOT] = {2, 2},        [STREAM_NSTREAM] = {4, 3, 1, SCALAR + 1}, /* a starts as c */
};

static inline int32_t input_b(int64_t index)
{
    return 1 + (int32_t)(index_hash(index, 0) % (1U << INPUT_BITS));
}

static inline int32_t input_c(int64_t index)
{
    return 1 + (int32_t)(index_hash(index, 0) >> (32 - INPUT_BITS));
}

static void write_b(void *values, struct span span, const void *context)
{
    int64_t first = ((const struct stream *)context)->share.first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        ((real *)values)[i] = (real)input_b(first + i);
}

static void write_c(void *values, struct span span, const void *context)
{
    int64_t first = ((const struct stream *)context)->share.first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        ((real *)values)[i] = (real)input_c(first + i);
}

static struct footprint plan(const struct job *job)
{
    return (struct footprint){.device_bytes =
                                  3.0 * sizeof(real) * (double)ranks_share(job->size).count};
}

static void *create(struct job *job)
{
    if (job->size > MAX_SIZE)
        fatal(OUTCOME_WRONG_REQUEST, "stream takes at most %lld elements", (long long)MAX_SIZE);
    struct stream *stream = job_allocate(job, sizeof *stream);
    stream->job = job;
    stream->share = ranks_share(job->size);
    size_t bytes = (size_t)stream->share.count * sizeof(real);
    stream->a = job_buffer(job, job->memory, bytes);
    stream->b = job_buffer(job, job->memory, bytes);
    stream->c = job_buffer(job, job->memory, bytes);
    array_fill(job, array_of_reals(stream->b), write_b, stream);
    array_fill(job, array_of_reals(stream->c), write_c, stream);
    stream->arrays = (struct stream_arrays){
        .a = stream->a->data,
        .b = stream->b->data,
        .c = stream->c->data,
        .n = stream->share.count,
        .scalar = SCALAR,
        .sum = job_buffer(job, MEMORY_PINNED, sizeof(double))->data,
    };
    return stream;
}

static void poison(void *state, int kernel)
{
    struct stream *stream = state;
    if (kernel != STREAM_DOT && kernel != STREAM_NSTREAM)
        array_poison(stream->job, array_of_reals(stream->a));
}

/* A runtime may copy managed or system memory on the CPU, and their pages' way back to the device
 * would then be timed. */
static void restore_a(const struct stream *stream)
{
    struct job *job = stream->job;
    const struct stream_kernels *model = job->kernels->table;
    struct stream_arrays from_c = stream->arrays;
    from_c.b = from_c.c;
    if (job->memory == MEMORY_EXPLICIT)
        queue_copy(job->queue,
                   (struct copy){.to = stream->a, .from = stream->c, .bytes = stream->a->bytes});
    else
        model->run[job->variant](STREAM_COPY, &from_c, &(struct launch){job->queue});
}

static void reset(void *state, int kernel)
{
    struct stream *stream = state;
    *stream->arrays.sum = stream->arrays.n ? NAN : 0;
    if (kernel == STREAM_NSTREAM && stream->arrays.n)
        restore_a(stream);
}

static void run(void *state, int kernel, const struct launch *launch)
{
    struct stream *stream = state;
    struct job *job = stream->job;
    const struct stream_kernels *model = job->kernels->table;
    if (stream->arrays.n)
        model->run[job->variant](kernel, &stream->arrays, launch);
    if (kernel == STREAM_DOT)
        job_sum_over_ranks(job, stream->arrays.sum);
}

struct inspection {
    int64_t first;
    struct definition definition;
};

static inline real expected_a(struct definition definition, int64_t index)
{
    return (real)(definition.b_times * input_b(index) + definition.c_times * input_c(index));
}

static bool read_a(const void *values, struct span span, void *context)
{
    const struct inspection *inspection = context;
    const real *a = values;
    int64_t first = inspection->first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        if (a[i] != expected_a(inspection->definition, first + i))
            return check_failed("a[%lld] is %.17g, not %.17g", (long long)first + i, (double)a[i],
                                (double)expected_a(inspection->definition, first + i));
    return true;
}

struct reference_dot {
    struct span share;
    atomic_llong sum;
};

static void add_reference_dot(int thread, int threads, void *context)
{
    struct reference_dot *dot = context;
    struct span part = span_of(dot->share.count, thread, threads);
    int64_t first = dot->share.first + part.first, sum = 0;
    for (int64_t i = first; i < first + part.count; i++)
        sum += (int64_t)input_b(i) * input_c(i);
    dot->sum += sum;
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    struct stream *stream = state;
    stream->job->check_method = CHECK_EXACT;
    if (kernel != STREAM_DOT)
        return array_inspect(stream->job, array_of_reals(stream->a), read_a,
                             &(struct inspection){stream->share.first, definitions[kernel]});
    struct reference_dot dot = {stream->share, 0};
    threads_run(add_reference_dot, &dot);
    double expected = ranks_sum((double)dot.sum), sum = *stream->arrays.sum;
    return sum == expected || check_failed("the sum is %.17g, not %.17g", sum, expected);
}

static struct work work(const void *state, int kernel)
{
    double n = (double)((const struct stream *)state)->job->size;
    return (struct work){.items = n,
                         .bytes = n * sizeof(real) * definitions[kernel].arrays_moved,
                         .flops = n * definitions[kernel].flops};
}

static const char *const check_cases[] = {
    "{\"size\": 1}",
    "{\"size\": 3}",
    "{\"size\": 1000}",
    "{\"size\": 4096}",
    "{\"size\": 20011}",
    "{\"size\": 1031, \"params\": {\"memory\": \"managed\"}}",
    "{\"size\": 1031, \"params\": {\"memory\": \"system\"}}",
    NULL,
};

static struct benchmark stream_benchmark = {
    .name = "stream",
    .version = 1,
    .summary = "Memory bandwidth",
    .size_meaning = "elements",
    .default_size = 1 << 25,
    .algorithms = {"element-wise", "wide-unrolled"},
    .kernels = kernels,
    .takes_memory_kind = true,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .reset = reset,
    .run = run,
    .check = check,
    .work = work,
};
BENCHMARK_REGISTER(stream_benchmark)
