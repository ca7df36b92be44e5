#include "bench/harness/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_STEADY_SAMPLES = 10, MIN_SAMPLES = 3, MAX_DEFAULT_SAMPLES = 200 };
static constexpr double STEADY_WITHIN = 0.01;
/* A kernel this many times slower than the cap gets fewer than MIN_SAMPLES samples. */
static constexpr double SLOW_KERNEL_FACTOR = 10;

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sort_for_median(const struct sampling *sampling, double *sorted)
{
    int n = sampling->count;
    memcpy(sorted, sampling->samples, (size_t)n * sizeof *sorted);
    qsort(sorted, (size_t)n, sizeof *sorted, compare_doubles);
    return (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
}

double sampling_median(const struct sampling *sampling)
{
    double sorted[MAX_SAMPLES];
    return sort_for_median(sampling, sorted);
}

int sampling_typical(const struct sampling *sampling)
{
    double median = sampling_median(sampling);
    int nearest = 0;
    for (int i = 1; i < sampling->count; i++)
        if (fabs(sampling->samples[i] - median) < fabs(sampling->samples[nearest] - median))
            nearest = i;
    return nearest;
}

int sampling_find_interval_index(int count)
{
    /* The number of samples below the true median is binomial, whatever their distribution. */
    double probability = ldexp(1, -count), tail = probability;
    int index = -1;
    while (tail <= 0.025) {
        index++;
        probability *= (double)(count - index) / (index + 1);
        tail += probability;
    }
    return index;
}

bool sampling_is_steady(const struct sampling *sampling)
{
    int n = sampling->count;
    if (n < MIN_STEADY_SAMPLES)
        return false;
    double sorted[MAX_SAMPLES];
    double median = sort_for_median(sampling, sorted);
    int low = sampling_find_interval_index(n);
    return sorted[n - 1 - low] - sorted[low] <= 2 * STEADY_WITHIN * median;
}

bool sampling_is_done(const struct sampling *sampling)
{
    int n = sampling->count;
    if (sampling->repetitions)
        return n >= sampling->repetitions;
    if (n && sampling->spent_seconds >=
                 sampling->cap_seconds * (n < MIN_SAMPLES ? SLOW_KERNEL_FACTOR : 1))
        return true;
    return n >= MAX_DEFAULT_SAMPLES || sampling_is_steady(sampling);
}
