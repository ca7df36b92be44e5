/* The rate of fused multiply-adds, and a measured roofline. Every link of a chain raises its value
 * by thousands of units in the last place, and the check replays the chains and allows no error, so
 * one missing link fails. There are only STARTS different chains, which keeps the replay short. */
#include "bench/benchmarks/peak/peak.h"

#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/ranks.h"

#include <math.h>

#if REAL_BITS == 32
#define FMA fmaf
#else
#define FMA fma
#endif

enum { KERNEL_FMA, KERNEL_ROOFLINE };
enum { STARTS = 256, PEAK_FMAS = 2048, MAX_INTENSITY = 1024 };

/* It fills the mantissa, as real data does, and the longest chain grows only some thousandfold. */
static const real RATE = (real)(M_PI / 3000);
static const double INTENSITY_STEP = 0.25;

struct peak {
    struct job *job;
    struct span share;
    struct buffer *to, *from;
};

static const struct kernel_info kernels[] = {
    [KERNEL_FMA] = {"fma", UNIT_GFLOP_S},
    [KERNEL_ROOFLINE] = {"roofline", UNIT_GFLOP_S},
    {0},
};

static const struct param params[] = {
    {"intensity", "Flops for each byte that roofline moves; a multiple of 0.25", "1",
     .type = PARAM_NUMBER, .min = 0.25, .max = MAX_INTENSITY},
    {0},
};

/* An element is read and written, and a link is two flops. */
static int chain_length(const struct job *job, int kernel)
{
    return kernel == KERNEL_FMA ? PEAK_FMAS : (int)(job_number(job, "intensity") * sizeof(real));
}

static unsigned start_of(int64_t index)
{
    return index_hash(index, 0) % STARTS;
}

static real start_value(unsigned start)
{
    return (real)(1 + start * (M_SQRT1_2 / STARTS));
}

static void write_starts(void *values, struct span span, const void *context)
{
    int64_t first = ((const struct peak *)context)->share.first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        ((real *)values)[i] = start_value(start_of(first + i));
}

static struct footprint plan(const struct job *job)
{
    double intensity = job_number(job, "intensity");
    if (fmod(intensity, INTENSITY_STEP) != 0)
        fatal(OUTCOME_WRONG_REQUEST, "intensity=%g is not a multiple of %g", intensity,
              INTENSITY_STEP);
    return (struct footprint){.device_bytes =
                                  2.0 * sizeof(real) * (double)ranks_share(job->size).count};
}

static void *create(struct job *job)
{
    struct peak *peak = job_allocate(job, sizeof *peak);
    peak->job = job;
    peak->share = ranks_share(job->size);
    peak->to = job_buffer(job, job->memory, (size_t)peak->share.count * sizeof(real));
    peak->from = job_buffer(job, job->memory, peak->to->bytes);
    array_fill(job, array_of_reals(peak->from), write_starts, peak);
    return peak;
}

static void poison(void *state, int kernel)
{
    (void)kernel;
    const struct peak *peak = state;
    array_poison(peak->job, array_of_reals(peak->to));
}

static void run(void *state, int kernel, const struct launch *launch)
{
    const struct peak *peak = state;
    const struct peak_kernels *model = peak->job->kernels->table;
    struct peak_arrays arrays = {peak->to->data, peak->from->data, peak->share.count,
                                 chain_length(peak->job, kernel), RATE};
    if (arrays.n)
        model->run(&arrays, launch);
}

/* A processor without the instruction rounds twice, and does the same flops. */
struct replay {
    int64_t first;
    real fused[STARTS], unfused[STARTS];
};

static bool read_ends(const void *values, struct span span, void *context)
{
    const struct replay *replay = context;
    const real *ends = values;
    for (int64_t i = 0; i < span.count; i++) {
        int64_t index = replay->first + span.first + i;
        unsigned start = start_of(index);
        if (ends[i] != replay->fused[start] && ends[i] != replay->unfused[start])
            return check_failed("element %lld is %.17g, not %.17g", (long long)index,
                                (double)ends[i], (double)replay->fused[start]);
    }
    return true;
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)launch;
    const struct peak *peak = state;
    peak->job->check_method = CHECK_EXACT;
    struct replay replay = {peak->share.first};
    for (unsigned start = 0; start < STARTS; start++)
        replay.fused[start] = replay.unfused[start] = start_value(start);
    for (int links = chain_length(peak->job, kernel); links > 0; links--) {
        for (unsigned start = 0; start < STARTS; start++) {
            replay.fused[start] = FMA(replay.fused[start], RATE, replay.fused[start]);
            replay.unfused[start] += replay.unfused[start] * RATE;
        }
    }
    return array_inspect(peak->job, array_of_reals(peak->to), read_ends, &replay);
}

static struct work work(const void *state, int kernel)
{
    const struct job *job = ((const struct peak *)state)->job;
    double n = (double)job->size;
    return (struct work){n, .bytes = 2 * n * sizeof(real),
                         .flops = 2 * n * chain_length(job, kernel)};
}

static const char *const check_cases[] = {
    "{\"size\": 3}",
    "{\"size\": 601, \"params\": {\"intensity\": 0.25}}",
    "{\"size\": 17011, \"kernels\": [\"roofline\"], \"params\": {\"intensity\": 9.75}}",
    NULL,
};

static struct benchmark peak_benchmark = {
    .name = "peak",
    .version = 1,
    .summary = "The rate of fused multiply-adds, and a roofline",
    .size_meaning = "elements",
    .default_size = 1 << 25,
    .algorithms = {[VARIANT_TUNED] = "independent-chains"},
    .kernels = kernels,
    .params = params,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .run = run,
    .check = check,
    .work = work,
};
BENCHMARK_REGISTER(peak_benchmark)
