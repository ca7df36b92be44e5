#include "bench/harness/disturbance.h"
#include "bench/harness/ranks.h"
#include "tests/unit.h"

#include <math.h>

/* There is one rank. */
void ranks_reduce([[maybe_unused]] double *values, [[maybe_unused]] int count,
                  [[maybe_unused]] enum reduction reduction)
{
}

/* One second of sampling on two threads, in ten samples. */
struct scenario {
    double delay_seconds, timeslices, process_cpu_seconds, throttled_seconds, steal_ticks;
    double outlier_seconds; /* by which one sample exceeds the others */
    bool oversubscribed;
};

static struct disturbance assess(struct scenario scenario)
{
    static struct cpu_counters start = {.thread_count = 2, .threads = {{1, 5, 9}, {2, 7, 9}}}, end;
    end = start;
    end.wall_seconds = 1;
    end.process_cpu_seconds = scenario.process_cpu_seconds;
    end.throttled_seconds = scenario.throttled_seconds;
    end.ticks = (struct machine_ticks){200 - scenario.steal_ticks, scenario.steal_ticks};
    end.threads[1].seconds += scenario.delay_seconds;
    end.threads[1].timeslices += scenario.timeslices;
    struct sampling sampling = {.count = 10};
    for (int i = 0; i < sampling.count; i++)
        sampling.samples[i] = (1 - scenario.outlier_seconds) / sampling.count;
    sampling.samples[3] += scenario.outlier_seconds;
    return disturbance_assess_cpu(&start, &end, &sampling, 2, scenario.oversubscribed);
}

static void delay_that_reaches_the_median_is_contention([[maybe_unused]] void **state)
{
    struct disturbance disturbance = assess((struct scenario){.delay_seconds = 0.1});
    assert_true(disturbance.cpu_contention && !disturbance.cpu_quota);
    assert_true(fabs(disturbance.lost_cpu_share - 0.1) < 1e-9);
    assert_true(assess((struct scenario){.steal_ticks = 20}).cpu_contention);
    assert_true(
        assess((struct scenario){.delay_seconds = 0.4, .outlier_seconds = 0.4}).cpu_contention);
}

static void normal_delay_is_not_contention([[maybe_unused]] void **state)
{
    const struct scenario scenarios[] = {
        {.delay_seconds = 0.03},
        {.steal_ticks = 1},
        {.delay_seconds = 0.2, .outlier_seconds = 0.2},
        {.delay_seconds = 0.5, .timeslices = 5000},       /* wake-ups */
        {.delay_seconds = 0.5, .process_cpu_seconds = 2}, /* the process's own helper threads */
        {.delay_seconds = 0.5, .oversubscribed = true},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        assert_false(assess(scenarios[i]).cpu_contention);
}

static void a_quota_counts_when_it_costs_time([[maybe_unused]] void **state)
{
    assert_false(assess((struct scenario){.throttled_seconds = 0.02}).cpu_quota);
    json_auto_t *fields = json_pack("{s{}}", "env");
    struct disturbance disturbance =
        assess((struct scenario){.delay_seconds = 0.5, .throttled_seconds = 1});
    disturbance.gpu_shared = true;
    disturbance_describe(disturbance, fields);
    json_auto_t *expected = json_pack("{s{sb} ss sf}", "env", "cpu_throttled", true, "disturbed",
                                      "cpu quota, gpu shared", "lost_cpu_share", 0.5);
    assert_true(json_equal(fields, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delay_that_reaches_the_median_is_contention),
        cmocka_unit_test(normal_delay_is_not_contention),
        cmocka_unit_test(a_quota_counts_when_it_costs_time),
    };
    return cmocka_run_group_tests_name("disturbance", tests, nullptr, nullptr);
}
