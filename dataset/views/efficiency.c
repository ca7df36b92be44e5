/* Rates against the catalogue's peaks, and work against energy and price. What comes from a meter
 * and what comes from a TDP never share a column. */
#include <math.h>
#include <string.h>

#include "dataset/views/group.h"
#include "dataset/views/peak.h"

typedef enum {
    SECONDS,
    GFLOPS,
    GBS,
    JOULES,
    WATTS,
    WORK_PER_JOULE,
    GFLOPS_PER_WATT,
    QUANTITIES
} Quantity;

static const char *const quantity_names[QUANTITIES] = {
    "seconds", "gflops", "gbs", "joules", "watts", "work_per_joule", "gflops_per_watt",
};

static double quantity_of(const Series *series, const Point *point, const void *quantity)
{
    Rates rates = rates_of(series, point->value);
    double joules = point->joules > 0 ? point->joules : NAN;
    double all[QUANTITIES] = {
        [SECONDS] = rates.seconds,
        [GFLOPS] = rates.gflops,
        [GBS] = rates.gbs,
        [JOULES] = joules,
        [WATTS] = point->watts > 0 ? point->watts : NAN,
        [WORK_PER_JOULE] = rates.work / joules,
        [GFLOPS_PER_WATT] = series_number(series, FIELD_FLOPS, NAN) / 1e9 / joules,
    };
    return all[*(const Quantity *)quantity];
}

static void row_limits(json_t *row, Limits limits, double gflops)
{
    row_number(row, "units", limits.units);
    row_number(row, "peak_gflops", limits.gflops);
    row_number(row, "peak_gbs", limits.gbs);
    row_number(row, "tdp_watts", limits.tdp_watts);
    row_number(row, "price", limits.price);
    row_number(row, "gflops_per_tdp_watt", gflops / limits.tdp_watts);
    row_number(row, "gflops_per_dollar", gflops / limits.price);
}

static void row_throttled(json_t *row, Span group)
{
    size_t throttled = 0;
    for (size_t i = 0; i < group.count; i++) {
        const Series *series = group.series[i];
        if (!series_is(series, FIELD_STATUS, "ok") || !series->field[FIELD_THROTTLED])
            continue;
        throttled += series_is(series, FIELD_THROTTLED, "true") ? series->points->len : 0;
        row_count(row, "throttled", throttled);
    }
}

static void row_energy(json_t *row, Span group, size_t measured)
{
    g_autofree char *method = group_texts(group, FIELD_ENERGY_METHOD);
    g_autofree char *reason = group_texts(group, FIELD_ENERGY_REASON);
    row_count(row, "energy_n", measured);
    row_text(row, "energy_method", measured ? method : NULL);
    if (!measured)
        row_text(row, "energy_reason", reason ? reason : "the records hold none");
}

static char *work_unit(const Series *series)
{
    const char *unit = series->field[FIELD_UNIT];
    return series_direction(series) < 0 ? g_strdup("items/J")
                                        : g_strdup_printf("%.*s/J", (int)strcspn(unit, "/"), unit);
}

static void describe(View *view, Span group)
{
    json_t *row = row_for_group(view, group);
    row_count(row, "n", group_count_values(group));
    row_number(row, "median", group_median(group));
    double medians[QUANTITIES];
    for (Quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        g_autoptr(GArray) numbers = group_measures(group, quantity_of, &quantity);
        medians[quantity] = stats_quantile(numbers, 0.5);
        row_number(row, quantity_names[quantity], medians[quantity]);
        if (quantity == JOULES)
            row_energy(row, group, numbers->len);
    }
    g_autofree char *unit = work_unit(group_measured(group));
    row_text(row, "work_unit", isnan(medians[WORK_PER_JOULE]) ? NULL : unit);
    row_number(row, "intensity", medians[GFLOPS] / medians[GBS]);
    row_limits(row, limits_of(group), medians[GFLOPS]);
    row_throttled(row, group);
}

static void efficiency_rows(View *view, Span block)
{
    g_autoptr(GArray) groups = span_split(block, BUILD_FIELDS);
    for (guint i = 0; i < groups->len; i++) {
        if (group_measured(span_at(groups, i)))
            describe(view, span_at(groups, i));
    }
}

static const Column columns[] = {
    GROUP_COLUMNS,
    {"n", COLUMN_HIDDEN, NULL},
    {"median", COLUMN_FIGURE, NULL},
    {"unit", COLUMN_KEY, NULL},
    {"better", COLUMN_HIDDEN, NULL},
    {"gflops", COLUMN_HIDDEN, NULL},
    {"gbs", COLUMN_HIDDEN, NULL},
    {"intensity", COLUMN_FIGURE, "flop/byte"},
    {"units", COLUMN_HIDDEN, NULL},
    {"peak_gflops", COLUMN_HIDDEN, NULL},
    {"peak_gbs", COLUMN_HIDDEN, NULL},
    {"share_of_peak", COLUMN_PERCENT, "of peak"},
    {"bound", COLUMN_KEY, "bound by"},
    {"seconds", COLUMN_HIDDEN, NULL},
    {"joules", COLUMN_FIGURE, NULL},
    {"watts", COLUMN_FIGURE, NULL},
    {"work_per_joule", COLUMN_FIGURE, "work/J"},
    {"work_unit", COLUMN_KEY, "work in"},
    {"gflops_per_watt", COLUMN_FIGURE, "GF/W"},
    {"energy_n", COLUMN_HIDDEN, NULL},
    {"energy_method", COLUMN_KEY, "metered by"},
    {"tdp_watts", COLUMN_HIDDEN, NULL},
    {"gflops_per_tdp_watt", COLUMN_FIGURE, "GF/W by TDP"},
    {"price", COLUMN_HIDDEN, NULL},
    {"gflops_per_dollar", COLUMN_FIGURE, "GF/$"},
    {"above_peak", COLUMN_NOTE, NULL},
    {"throttled", COLUMN_NOTE, "throttled rounds"},
    {"energy_reason", COLUMN_NOTE, "no energy"},
    QUALITY_COLUMNS,
    FAILURE_COLUMNS,
    {"spans", COLUMN_NOTE, "spans"},
    {0},
};

const ViewType efficiency_view = {
    .name = "efficiency",
    .help = "Share of peak, the roofline, and work for each joule and dollar",
    .columns = columns,
    .block = CONFIGURATION_FIELDS,
    .options = {"split"},
    .rows = efficiency_rows,
};
