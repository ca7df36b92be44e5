#include "bench/harness/sampling.h"
#include "tests/unit.h"

#include <glib.h>

static struct sampling sample(double cap, int repetitions, double seconds, double noise,
                              GRand *random)
{
    struct sampling sampling = {cap, repetitions};
    while (!sampling_is_done(&sampling)) {
        assert_true(sampling.count < MAX_SAMPLES);
        sampling.samples[sampling.count] = seconds * (1 + noise * g_rand_double(random));
        sampling.spent_seconds += sampling.samples[sampling.count++];
    }
    return sampling;
}

static void stops_by_the_right_rule(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    assert_int_equal(sample(1, 0, 0.001, 0, random).count, 10);
    assert_int_equal(sample(1, 0, 0.6, 0, random).count, 3);
    assert_int_equal(sample(1, 0, 11, 0, random).count, 1);
    assert_int_equal(sample(1, 37, 11, 0, random).count, 37);

    struct sampling noisy = sample(1, 0, 0.01, 1, random);
    assert_false(sampling_is_steady(&noisy));
    assert_true(noisy.spent_seconds >= 1 && noisy.spent_seconds < 1.02);
}

static void always_ends_with_the_median_of_some_samples(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 300; trial++) {
        double seconds = 1e-7 * (1 << g_rand_int_range(random, 0, 28));
        struct sampling sampling =
            sample(g_rand_double(random), 0, seconds, g_rand_double(random), random);
        double median = sampling_median(&sampling);
        int below = 0, above = 0;
        for (int i = 0; i < sampling.count; i++) {
            below += sampling.samples[i] < median;
            above += sampling.samples[i] > median;
        }
        assert_true(sampling.count > 0);
        assert_int_equal(below, sampling.count / 2);
        assert_int_equal(above, sampling.count / 2);
    }
}

static void the_median_interval_is_the_narrowest_with_95_percent_coverage(void **state)
{
    (void)state;
    /* Pascal's triangle, as probabilities. */
    double binomial[MAX_SAMPLES + 1] = {1};
    for (int count = 1; count <= MAX_SAMPLES; count++) {
        for (int k = count; k >= 0; k--)
            binomial[k] = (binomial[k] + (k ? binomial[k - 1] : 0)) / 2;
        int index = sampling_find_interval_index(count);
        double coverage = 1;
        for (int k = 0; k <= index; k++)
            coverage -= 2 * binomial[k];
        assert_true(coverage >= 0.95);
        assert_true(coverage - 2 * binomial[index + 1] < 0.95);
    }
}

static void two_slow_samples_in_eleven_are_not_steady(void **state)
{
    (void)state;
    struct sampling sampling = {.samples = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}, .count = 11};
    assert_true(sampling_is_steady(&sampling));
    sampling.samples[0] = 2;
    assert_false(sampling_is_steady(&sampling));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_interval_is_the_narrowest_with_95_percent_coverage),
        cmocka_unit_test(two_slow_samples_in_eleven_are_not_steady),
        cmocka_unit_test(stops_by_the_right_rule),
        cmocka_unit_test(always_ends_with_the_median_of_some_samples),
    };
    return cmocka_run_group_tests_name("sampling", tests, NULL, NULL);
}
