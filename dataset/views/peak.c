#include "dataset/views/peak.h"

#include <math.h>

#include "dataset/catalogue.h"
#include "dataset/views/group.h"

/* What a unit counts, and how many of those make one of it; for a time, its seconds. */
static const struct {
    const char *name;
    Field counted;
    double scale;
} units[] = {
    {"GB/s", FIELD_BYTES, 1e9},     {"MB/s", FIELD_BYTES, 1e6},
    {"GFLOP/s", FIELD_FLOPS, 1e9},  {"Git/s", FIELD_ITEMS, 1e9},
    {"GLUP/s", FIELD_ITEMS, 1e9},   {"Ginteractions/s", FIELD_ITEMS, 1e9},
    {"Mcells/s", FIELD_ITEMS, 1e6}, {"us", FIELD_ITEMS, 1e-6},
};

static int unit_of(const Series *series)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(units); i++) {
        if (series_is(series, FIELD_UNIT, units[i].name))
            return i;
    }
    return -1;
}

static bool counts(const Series *series, Field field)
{
    return unit_of(series) >= 0 && units[unit_of(series)].counted == field;
}

Rates rates_of(const Series *series, double value)
{
    int unit = unit_of(series);
    if (unit < 0)
        return (Rates){NAN, NAN, NAN, NAN};
    double count = series_number(series, units[unit].counted, NAN), scale = units[unit].scale;
    bool is_time = series_direction(series) < 0;
    Rates rates = {.seconds = is_time ? count * value * scale : count / (value * scale),
                   .work = is_time ? count : count / scale};
    rates.gflops = series_number(series, FIELD_FLOPS, NAN) / rates.seconds / 1e9;
    rates.gbs = series_number(series, FIELD_BYTES, NAN) / rates.seconds / 1e9;

    /* These two count bytes that cross a link. BabelStream states no count, but its bytes are
     * known to be the device's. */
    if (series_is(series, FIELD_BENCHMARK, "transfer") ||
        series_is(series, FIELD_BENCHMARK, "comm"))
        rates.gbs = NAN;
    else if (series_is(series, FIELD_BENCHMARK, "babelstream") && counts(series, FIELD_BYTES))
        rates.gbs = value * (scale / 1e9);
    return rates;
}

static double units_used(const Series *series, const Product *product)
{
    if (series_is(series, FIELD_DEVICE_KIND, "cpu"))
        return series_number(series, FIELD_SOCKETS, NAN);
    /* CPU threads that share a GPU's work have a peak of their own, which the record lacks. */
    if (series->field[FIELD_THREADS])
        return NAN;
    double unstated = series_number(series, FIELD_RANKS, 1) == 1 ? 1 : NAN;
    return series_number(series, FIELD_DEVICES, unstated) / product->dies;
}

Limits limits_of(Span group)
{
    const Series *first = group_measured(group);
    const Product *product = first ? catalogue_find(first->field[FIELD_DEVICE]) : NULL;
    if (!product)
        return (Limits){NAN, NAN, NAN, NAN, NAN};
    double used = units_used(first, product);
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        if (series_is(series, FIELD_STATUS, "ok") && units_used(series, product) != used)
            used = NAN;
    }
    return (Limits){used, used * product_gflops(product, first->field[FIELD_PRECISION]),
                    used * product->gbs, used * product->tdp_watts, used * product->price};
}

static double compute_share(const Series *series, const Point *point, const void *limits)
{
    return rates_of(series, point->value).gflops / ((const Limits *)limits)->gflops;
}

static double memory_share(const Series *series, const Point *point, const void *limits)
{
    return rates_of(series, point->value).gbs / ((const Limits *)limits)->gbs;
}

typedef struct {
    double compute, memory; /* medians */
    const char *excess;     /* of any one figure */
} Shares;

static Shares shares_of(Span group, Limits limits)
{
    if (isnan(limits.units))
        return (Shares){NAN, NAN, NULL};
    g_autoptr(GArray) compute = group_measures(group, compute_share, &limits);
    g_autoptr(GArray) memory = group_measures(group, memory_share, &limits);
    Shares shares = {stats_quantile(compute, 0.5), stats_quantile(memory, 0.5), NULL};
    if (stats_quantile(compute, 1) > 1)
        shares.excess = "above the device's peak flops";
    else if (stats_quantile(memory, 1) > 1)
        shares.excess = "above the device's peak bandwidth, as when data fits a cache";
    return shares;
}

/* Where one of the two peaks is unknown, the other is the roof only for a figure in its unit. */
static bool has_roof(const Series *series, Limits limits)
{
    if (isnan(limits.gflops) && series_number(series, FIELD_FLOPS, 0) > 0)
        return counts(series, FIELD_BYTES);
    if (isnan(limits.gbs) && series_number(series, FIELD_BYTES, 0) > 0)
        return counts(series, FIELD_FLOPS);
    return true;
}

void row_peak(json_t *row, Span group)
{
    Limits limits = limits_of(group);
    Shares shares = shares_of(group, limits);
    double share = fmax(shares.compute, shares.memory);
    row_text(row, "above_peak", shares.excess);
    if (isnan(share) || !has_roof(group_measured(group), limits))
        return;
    row_number(row, "share_of_peak", share);
    row_text(row, "bound", share == shares.memory ? "memory" : "compute");
}

const char *excess_over_peak(Span group)
{
    return shares_of(group, limits_of(group)).excess;
}
