/* The harness, on a made-up GPU whose every step takes a known time on a made-up clock. */
#include "bench/harness/clock.h"
#include "bench/harness/measure.h"
#include "bench/harness/setup.h"
#include "tests/unit.h"

#include <math.h>
#include <stdlib.h>

enum { MULTIPROCESSORS = 10, BEST_TEAMS = 40, BEST_THREADS = 512 };
enum { RATE, LATENCY };

static int best_strategy = 1;
static double now, queued_seconds, waking_seconds, awake_at, slowness;
static struct launch timed, checked;

double clock_seconds(void)
{
    return now;
}

static int count(char *why)
{
    *why = '\0';
    return 1;
}

static void identify(int index, struct identity *identity)
{
    (void)index;
    *identity = (struct identity){"GPU", .is_gpu = true, .multiprocessors = MULTIPROCESSORS,
                                  .warp_size = 32};
}

static uint64_t free_memory(int index)
{
    (void)index;
    return UINT32_MAX;
}

static void open_device(const struct device *device)
{
    (void)device;
    now += 3;
}

static void wait_for(struct queue *queue)
{
    (void)queue;
    now += queued_seconds;
    queued_seconds = 0;
}

const struct target worker_target = {"test", count, identify, free_memory};
static const struct model model = {"test", .kernel_memory = 1U << MEMORY_EXPLICIT,
                                   .count_devices = count, .open = open_device, .wait = wait_for};
const struct model *const worker_model = &model;

static struct footprint plan(const struct job *job)
{
    (void)job;
    return (struct footprint){0};
}

static void *create(struct job *job)
{
    awake_at = now + waking_seconds;
    return job;
}

static void untimed_work(void *state, int kernel)
{
    (void)state, (void)kernel;
    now += 0.0007;
    queued_seconds += 0.0005;
}

/* 1 ms to launch, 1 ms communicating, and 2 ms on the device, or more in a poorer shape. */
static void run(void *job, int kernel, const struct launch *launch)
{
    (void)kernel;
    timed = *launch;
    now += 0.001;
    job_phase(job, PHASE_COMMUNICATION);
    now += 0.001;
    job_phase(job, PHASE_COMPUTE);
    queued_seconds +=
        0.002 + 0.001 * ((launch->teams != BEST_TEAMS) + (launch->threads != BEST_THREADS) +
                         (launch->strategy != best_strategy));
    queued_seconds *= 1 + slowness;
    queued_seconds += now < awake_at ? 0.003 : 0;
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    untimed_work(state, kernel);
    checked = *launch;
    return true;
}

static struct work work(const void *state, int kernel)
{
    (void)state, (void)kernel;
    return (struct work){.items = 4, .bytes = 28e6};
}

static struct benchmark benchmark = {
    "test",
    .algorithms = {"one", "other"},
    .kernels = (const struct kernel_info[]){{"rate", UNIT_GB_S}, {"latency", UNIT_US}, {0}},
    .plan = plan,
    .create = create,
    .poison = untimed_work,
    .reset = untimed_work,
    .run = run,
    .check = check,
    .work = work,
};
BENCHMARK_REGISTER(benchmark)
static const char *const strategies[] = {"first", "second", NULL};
KERNELS_REGISTER("test", "test", NULL, strategies)

static json_t *measure(const char *variant, int kernel, json_t *params)
{
    json_t *request = json_pack("{ss ss ss si so}", "benchmark", "test", "variant", variant,
                                "precision", "f64", "size", 1, "params", params);
    struct job job;
    setup_open(&job, request);
    setup_create(&job);
    json_t *fields = measure_kernel(&job, kernel, (struct effort){.seconds = 1});
    job_release(&job);
    json_decref(request);
    assert_memory_equal(&timed, &checked, sizeof timed);
    return fields;
}

static void assert_field(const json_t *object, const char *name, double expected)
{
    assert_true(fabs(json_number_value(json_object_get(object, name)) / expected - 1) < 1e-9);
}

static void a_sample_is_the_kernel_to_its_end_and_nothing_else(void **state)
{
    (void)state;
    json_auto_t *rate = measure("plain", RATE, json_object());
    assert_field(rate, "value", 4);
    /* The first run, 13 to warm up and 10 samples, without their resets. */
    assert_field(rate, "busy_seconds", 24 * 0.007);
    assert_field(json_object_get(rate, "phases"), "communication", 0.001);
    assert_field(json_object_get(rate, "phases"), "compute", 0.006);
    json_auto_t *latency = measure("plain", LATENCY, json_object());
    assert_field(latency, "value", 1750);
}

static void tuned_finds_and_records_the_best_launch(void **state)
{
    (void)state;
    json_auto_t *fields = measure("tuned", RATE, json_object());
    json_auto_t *best = json_pack("{si si ss}", "teams", BEST_TEAMS, "threads", BEST_THREADS,
                                  "strategy", strategies[best_strategy]);
    assert_field(fields, "value", 7);
    assert_true(json_equal(json_object_get(fields, "tuning"), best));
}

static void the_search_keeps_what_was_asked_for(void **state)
{
    (void)state;
    json_auto_t *fields = measure("tuned", RATE, json_pack("{si}", "teams", 3));
    assert_field(json_object_get(fields, "tuning"), "teams", 3);
    assert_field(json_object_get(fields, "tuning"), "threads", BEST_THREADS);
    assert_field(fields, "value", 5.6);
}

static void slow_first_clocks_do_not_count_against_the_first_candidate(void **state)
{
    (void)state;
    best_strategy = 0;
    waking_seconds = 0.035;
    json_auto_t *fields =
        measure("tuned", RATE, json_pack("{si si}", "teams", BEST_TEAMS, "threads", BEST_THREADS));
    best_strategy = 1;
    waking_seconds = 0;
    assert_field(fields, "value", 7);
}

static void a_kernel_that_outlasts_the_budget_still_tries_each_strategy(void **state)
{
    (void)state;
    slowness = 5000;
    json_auto_t *fields = measure("tuned", RATE, json_object());
    slowness = 0;
    json_t *strategy = json_object_get(json_object_get(fields, "tuning"), "strategy");
    assert_string_equal(json_string_value(strategy), strategies[best_strategy]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_is_the_kernel_to_its_end_and_nothing_else),
        cmocka_unit_test(tuned_finds_and_records_the_best_launch),
        cmocka_unit_test(the_search_keeps_what_was_asked_for),
        cmocka_unit_test(slow_first_clocks_do_not_count_against_the_first_candidate),
        cmocka_unit_test(a_kernel_that_outlasts_the_budget_still_tries_each_strategy),
    };
    return cmocka_run_group_tests_name("timing", tests, NULL, NULL);
}
