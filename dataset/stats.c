#include "dataset/stats.h"

#include <math.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(GArray *numbers)
{
    g_array_sort(numbers, ascending);
}

double stats_quantile(const GArray *sorted, double fraction)
{
    if (!sorted->len)
        return NAN;
    double position = fraction * (sorted->len - 1), weight = position - floor(position);
    const double *below = &g_array_index(sorted, double, (size_t)position);
    return weight > 0 ? below[0] * (1 - weight) + below[1] * weight : below[0];
}

double stats_median(GArray *numbers)
{
    stats_sort(numbers);
    return stats_quantile(numbers, 0.5);
}

/* The 97.5th percentile of Student's t. Past the table, Fisher's expansion is good to 1e-7. */
static double get_t_quantile(size_t freedom)
{
    static const double table[] = {
        12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851,
        2.364624252,  2.306004135, 2.262157163, 2.228138852, 2.200985160, 2.178812830,
        2.160368656,  2.144786688, 2.131449546, 2.119905299, 2.109815578, 2.100922040,
        2.093024054,  2.085963447, 2.079613845, 2.073873068, 2.068657610, 2.063898562,
        2.059538553,  2.055529439, 2.051830516, 2.048407142, 2.045229642, 2.042272456,
    };
    if (freedom <= G_N_ELEMENTS(table))
        return freedom ? table[freedom - 1] : NAN;
    const double z = 1.959963984540054, s = z * z, n = (double)freedom;
    double first = (s + 1) / 4, second = ((5 * s + 16) * s + 3) / 96;
    double third = (((3 * s + 19) * s + 17) * s - 15) / 384;
    double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    return z * (1 + (first + (second + (third + fourth / n) / n) / n) / n);
}

/* The largest deviation from `centre` that remains once the `outlier_count` largest are removed. */
static double find_largest_inlier(const GArray *sorted, double centre, size_t outlier_count)
{
    const double *low = &g_array_index(sorted, double, 0), *high = low + sorted->len - 1;
    while (outlier_count--) {
        if (centre - *low > *high - centre)
            low++;
        else
            high--;
    }
    return fmax(centre - *low, *high - centre);
}

Location stats_estimate_location(GArray *numbers)
{
    /* In median absolute deviations. It bounds a second outlier, which trimming five would keep. */
    constexpr double median_radius = 3;
    /* An outlier counts as this multiple of the largest other deviation. */
    constexpr double deviation_cap = 2;
    /* Widens the standard error. Trimming makes the estimate vary more than a mean does, and a run
     * that stops once its interval is narrow selects samples that understate the variance. With
     * this factor the simulations in tests/dataset/test_statistics.py keep 95% coverage. */
    constexpr double standard_error_factor = 1.4;

    size_t count = numbers->len, trimmed_count = (count + 1) / 4, outlier_count = count / 5;
    if (!count)
        return (Location){0, NAN, NAN, 0};
    stats_sort(numbers);
    const double *sorted = &g_array_index(numbers, double, 0);
    double median = stats_quantile(numbers, 0.5), sum = 0;
    double radius = median_radius * find_largest_inlier(numbers, median, (count - 1) / 2);
    for (size_t i = trimmed_count; i < count - trimmed_count; i++)
        sum += CLAMP(sorted[i], median - radius, median + radius);
    double estimate = sum / (double)(count - 2 * trimmed_count);

    double max_deviation = deviation_cap * find_largest_inlier(numbers, estimate, outlier_count);
    double sum_of_squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = standard_error_factor * MIN(fabs(sorted[i] - estimate), max_deviation);
        sum_of_squares += deviation * deviation;
    }
    double variance = count > 1 ? sum_of_squares / (double)(count - 1) / (double)count : NAN;
    return (Location){count, estimate, variance, count - outlier_count - 1};
}

Interval stats_get_interval(Location location)
{
    double half_width = get_t_quantile(location.degrees_of_freedom) * sqrt(location.variance);
    return (Interval){location.estimate, location.estimate - half_width,
                      location.estimate + half_width};
}

Interval stats_get_difference(Location a, Location b)
{
    Location difference = {.estimate = a.estimate - b.estimate,
                           .variance = a.variance + b.variance};
    if (!isnan(difference.variance)) {
        double share = difference.variance > 0 ? a.variance / difference.variance : 1;
        double reciprocal = share * share / (double)a.degrees_of_freedom +
                            (1 - share) * (1 - share) / (double)b.degrees_of_freedom;
        difference.degrees_of_freedom = (size_t)(1 / reciprocal + 1e-9);
    }
    return stats_get_interval(difference);
}

double stats_estimate_scatter(GArray *magnitudes)
{
    constexpr double sigma_per_median = 1.4826; /* of a normal variable's absolute value */
    stats_sort(magnitudes);
    double lower_median = g_array_index(magnitudes, double, (magnitudes->len - 1) / 2);
    /* A median carries about half the information of a standard deviation. */
    return get_t_quantile((magnitudes->len + 1) / 2) * sigma_per_median * lower_median;
}
