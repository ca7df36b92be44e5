/* Arithmetic and a reduction, with no memory traffic. */
#include "bench/benchmarks/pi/pi.h"

#include "bench/benchmarks/pi/split.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/ranks.h"

#include <math.h>

/* At this size the check of the total allows a relative error of 2^-11. */
static const int64_t MAX_SIZE = 1LL << 42;
static constexpr double MIN_HEIGHT = 2;
enum { MAX_DEVICES = 8, MOST_SUMMED_DIRECTLY = 1 << 15, WINDOW = 20011 };

struct pi {
    struct job *job;
    struct split *split;
    struct pi_slices slices; /* this rank's */
    double *sum;
};

static bool can_split(int choice)
{
    (void)choice;
    return worker_model->overlaps_host;
}

static const struct param params[] = {
    {"share", "The devices' share of the slices; the CPU takes the rest", .type = PARAM_NUMBER,
     .min = 0, .max = 1, .choices = (const char *const[]){"auto", NULL}, .is_offered = can_split},
    {"devices", "Devices that each rank uses", .type = PARAM_INTEGER, .min = 1, .max = MAX_DEVICES,
     .is_offered = can_split},
    {"overlap", "How the CPU and the devices work at once",
     .choices = (const char *const[]){"nowait", "thread", "queue", NULL}, .is_offered = can_split},
    {0},
};

static struct pi_slices slices_of(int64_t total, struct span part)
{
    return (struct pi_slices){part.first, part.count, 1 / (double)total};
}

static struct footprint plan(const struct job *job)
{
    if (job->size > MAX_SIZE)
        fatal(OUTCOME_WRONG_REQUEST, "pi takes at most %lld slices", (long long)MAX_SIZE);
    return (struct footprint){0};
}

static void *create(struct job *job)
{
    struct pi *pi = job_allocate(job, sizeof *pi);
    pi->job = job;
    pi->slices = slices_of(job->size, ranks_share(job->size));
    pi->sum = job_buffer(job, MEMORY_PINNED, sizeof(double))->data;
    pi->split = split_create(job);
    return pi;
}

static void calibrate(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    struct pi *pi = state;
    if (pi->split)
        split_calibrate(pi->split, pi->slices, launch);
}

static void poison(void *state, int kernel)
{
    (void)kernel;
    *((struct pi *)state)->sum = NAN;
}

static void sum_heights(struct pi *pi, struct pi_slices slices, const struct launch *launch,
                        bool is_repetition)
{
    const struct pi_kernels *model = pi->job->kernels->table;
    if (pi->split)
        *pi->sum = split_sum(pi->split, slices, launch, is_repetition);
    else if (slices.count)
        model->sum[pi->job->variant](slices, pi->sum, launch);
    else
        *pi->sum = 0;
}

static void run(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    struct pi *pi = state;
    sum_heights(pi, pi->slices, launch, true);
    job_sum_over_ranks(pi->job, pi->sum);
}

/* In whole numbers, a height is 16 total² / (4 total² + (2 i + 1)²). */
static long double reference_sum(int64_t total, struct span part)
{
    long double scale = 4.0L * total * total, sum = 0;
    for (int64_t odd = 2 * part.first + 1; odd < 2 * (part.first + part.count); odd += 2)
        sum += 4 * scale / (scale + (long double)odd * odd);
    return sum;
}

/* By Euler and Maclaurin the rule gives pi + h²/12, and a remainder below h⁴/8. */
static long double reference_total(int64_t total)
{
    if (total <= MOST_SUMMED_DIRECTLY)
        return reference_sum(total, (struct span){0, total});
    return total * M_PIl + 1 / (12.0L * total);
}

/* Relative to the sum, in roundings u. Positive terms, added in any order, lose at most one each.
 * A height loses fewer than 8. In a group, b loses up to 2 more with each slice (its own addition
 * and its step's), and n and d together 3. */
static double get_relative_tolerance(int64_t slice_count)
{
    const double u = DBL_EPSILON / 2, roundings = (double)slice_count + 8 + 5 * PI_GROUP;
    return roundings * u / (1 - roundings * u);
}

static bool is_close(double sum, long double expected, int64_t total, struct span part)
{
    return fabsl(sum - expected) <= expected * get_relative_tolerance(part.count) ||
           check_failed("%lld of %lld slices, from number %lld, sum to %.17g, not %.17Lg",
                        (long long)part.count, (long long)total, (long long)part.first, sum,
                        expected);
}

static double sum_untimed(struct pi *pi, struct pi_slices slices, const struct launch *launch)
{
    *pi->sum = NAN;
    sum_heights(pi, slices, launch, false);
    job_wait(pi->job);
    return *pi->sum;
}

static bool check_part(struct pi *pi, int64_t total, struct span part, const struct launch *launch)
{
    return is_close(sum_untimed(pi, slices_of(total, part), launch), reference_sum(total, part),
                    total, part);
}

/* With a width of 0 every height is exactly 4, so the sum counts the slices, in any order. */
static bool check_slice_count(struct pi *pi, const struct launch *launch)
{
    const struct pi_slices slices = {pi->slices.first, pi->slices.count, .width = 0};
    const double summed_count = sum_untimed(pi, slices, launch) / 4;
    return summed_count == (double)slices.count ||
           check_failed("the kernel summed %.17g slices, not %lld", summed_count,
                        (long long)slices.count);
}

/* A coarser rule gives the same digits as a large one. So the timed code also sums this rank's
 * first and last slices, slices past 2^32, and a rule that is far from pi. Where the tolerance
 * could hide a lost slice, it also counts all of the rank's slices. */
static bool check(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    struct pi *pi = state;
    const int64_t total = pi->job->size, first = pi->slices.first, count = pi->slices.count;
    const double sum = *pi->sum;
    const long double expected = reference_total(total);
    const bool needs_count = expected * get_relative_tolerance(total) >= MIN_HEIGHT / 2;
    pi->job->check_method = needs_count ? CHECK_REPLAY : CHECK_TOLERANCE;
    bool passed = is_close(sum, expected, total, (struct span){0, total});
    if (needs_count)
        passed = passed && check_slice_count(pi, launch);
    if (count > WINDOW)
        passed = passed && check_part(pi, total, (struct span){first, WINDOW}, launch) &&
                 check_part(pi, total, (struct span){first + count - WINDOW, WINDOW}, launch) &&
                 check_part(pi, 3LL << 31, (struct span){(1LL << 32) - 1000, WINDOW}, launch) &&
                 check_part(pi, 10, (struct span){0, 10}, launch) &&
                 check_part(pi, WINDOW, (struct span){0, WINDOW}, launch);
    *pi->sum = sum;
    return passed;
}

static struct work work(const void *state, int kernel)
{
    (void)kernel;
    const struct job *job = ((const struct pi *)state)->job;
    double slices = (double)job->size, flops_each = job->variant == VARIANT_PLAIN ? 6 : 5;
    return (struct work){.items = slices, .flops = slices * flops_each};
}

static void report(void *state, int kernel, json_t *details)
{
    (void)kernel;
    struct pi *pi = state;
    json_object_set_new(details, "error", json_real(*pi->sum * pi->slices.width - M_PI));
    if (pi->split)
        split_report(pi->split, details);
}

static const char *const check_cases[] = {
    "{\"size\": 1}",
    "{\"size\": 10}",
    "{\"size\": 1000}",
    "{\"size\": 65539}",
    "{\"size\": 1009, \"params\": {\"share\": 0, \"overlap\": \"thread\"}}",
    "{\"size\": 1009, \"params\": {\"share\": 0.37}, \"max_ranks\": 2}",
    "{\"size\": 1009, \"params\": {\"overlap\": \"queue\"}}",
    "{\"size\": 3, \"params\": {\"devices\": 2}, \"max_ranks\": 1}",
    "{\"size\": 1009, \"params\": {\"devices\": 2, \"share\": 0.6, \"overlap\": \"thread\"}}",
    NULL,
};

static struct benchmark pi_benchmark = {
    .name = "pi",
    .version = 1,
    .summary = "Arithmetic and a reduction: the mid-point rule for pi",
    .size_meaning = "slices",
    .default_size = 2000000000,
    .algorithms = {"division-per-slice", "common-denominator"},
    .kernels = (const struct kernel_info[]){{"pi", UNIT_GIT_S}, {0}},
    .params = params,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .calibrate = calibrate,
    .poison = poison,
    .run = run,
    .check = check,
    .work = work,
    .report = report,
};
BENCHMARK_REGISTER(pi_benchmark)
