#pragma once

#include <glib.h>
#include <stddef.h>

/* An estimate with its 95% interval. What is unknown is NaN. */
typedef struct {
    double estimate, low, high;
} Interval;

/* An outlier-resistant estimate of a sample's centre. docs/views.md gives the formulas. */
typedef struct {
    size_t count;
    double estimate; /* the interquartile mean; NaN if `count` is 0 */
    double variance; /* of the estimate; NaN if `count` is below 2 */
    size_t degrees_of_freedom;
} Location;

void stats_sort(GArray *numbers);

/* Interpolates linearly between sorted numbers, as NumPy does by default. */
double stats_quantile(const GArray *sorted, double fraction);

/* Sorts the numbers. */
double stats_median(GArray *numbers);

/* Sorts the numbers. */
Location stats_estimate_location(GArray *numbers);

/* Student's interval about the estimate. */
Interval stats_get_interval(Location location);

/* Welch's interval for the estimate of `a` minus that of `b`, with integer degrees of freedom. */
Interval stats_get_difference(Location a, Location b);

/* The half-width of the range about 0 that holds 95% of a zero-mean variable, from a sample of its
 * absolute values. Up to half of them may be outliers. Sorts the sample, which must not be empty.
 */
double stats_estimate_scatter(GArray *magnitudes);
