/* Strong and weak scaling of one build, and the size at which communication overtakes compute. */
#include <math.h>

#include "dataset/views/group.h"
#include "dataset/views/peak.h"

/* A grid's side is whole, so the work of each processor can only be nearly the same. */
#define WEAK_TOLERANCE 0.05

typedef enum { STRONG, WEAK, KIND_COUNT } Kind;

typedef struct Step {
    Span group;
    const Series *series; /* NULL if nothing was measured */
    double processors, size, items;
    double median, compute, communication, crossover;
    const struct Step *base[KIND_COUNT];
} Step;

/* Cores on a CPU, and otherwise devices: ranks that share a GPU add no hardware. */
static double processors_of(const Series *series)
{
    double ranks = series_number(series, FIELD_RANKS, 1);
    if (series_is(series, FIELD_DEVICE_KIND, "cpu"))
        return ranks * series_number(series, FIELD_THREADS, 1);
    return series_number(series, FIELD_DEVICES,
                         ceil(ranks / series_number(series, FIELD_RANKS_PER_DEVICE, 1)));
}

static double seconds_at(const Series *series, const Point *point, const void *offset)
{
    (void)series;
    return G_STRUCT_MEMBER(float, point, *(const size_t *)offset);
}

/* The median of one of the times in a Point. */
static double median_seconds(Span group, size_t offset)
{
    g_autoptr(GArray) seconds = group_measures(group, seconds_at, &offset);
    return stats_median(seconds);
}

static Step step_of(Span group, const Series *series)
{
    return (Step){
        .group = group,
        .series = series,
        .processors = processors_of(series),
        .size = series_number(series, FIELD_SIZE, NAN),
        .items = series_number(series, FIELD_ITEMS, NAN),
        .median = group_median(group),
        .compute = median_seconds(group, offsetof(Point, compute)),
        .communication = median_seconds(group, offsetof(Point, communication)),
    };
}

static int by_size(const void *a, const void *b)
{
    return series_order((*(Step *const *)a)->series, (*(Step *const *)b)->series, FIELD(SIZE));
}

static double load_of(const Step *step)
{
    return isnan(step->items) ? 0 : step->items / step->processors;
}

static int by_load(const void *a, const void *b)
{
    double x = load_of(*(Step *const *)a), y = load_of(*(Step *const *)b);
    return (x > y) - (x < y);
}

static int by_hardware(const void *a, const void *b)
{
    const Step *x = *(Step *const *)a, *y = *(Step *const *)b;
    if (x->processors != y->processors)
        return x->processors > y->processors ? 1 : -1;
    return series_order(x->series, y->series, FIELDS(RANKS, RESOURCES));
}

static bool alike(const Step *a, const Step *b, Kind kind)
{
    if (kind == STRONG)
        return !by_size(&a, &b);
    return fabs(log(load_of(a) / load_of(b))) <= log1p(WEAK_TOLERANCE);
}

/* Of the neighbours that are alike, the one on the least hardware. NULL if there are none. */
static const Step *base_of(const GPtrArray *sorted, guint index, Kind kind)
{
    const Step *step = sorted->pdata[index], *base = NULL;
    for (int way = -1; way <= 1; way += 2) {
        for (guint i = index + way; i < sorted->len && alike(step, sorted->pdata[i], kind);
             i += way) {
            const Step *other = sorted->pdata[i];
            if (kind == WEAK && other->processors == step->processors)
                continue;
            base = base ? base : step;
            if (by_hardware(&other, &base) < 0)
                base = other;
        }
    }
    return base;
}

static void row_speedup(json_t *row, const Step *step, Kind kind)
{
    const Step *base = step->base[kind];
    if (!base)
        return;
    double speedup = step->median / base->median;
    if (series_direction(step->series) < 0)
        speedup = (kind == STRONG ? 1 : step->items / base->items) / speedup;
    const struct {
        const char *name;
        double number;
    } figures[] = {
        {"speedup", speedup},
        {"efficiency", speedup * base->processors / step->processors},
        {"base", base->processors},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autofree char *column =
            g_strconcat(kind == STRONG ? "strong_" : "weak_", figures[i].name, NULL);
        row_number(row, column, figures[i].number);
    }
}

/* Interpolates, on logarithmic axes, between the largest size at which communication outweighs
 * compute and the next. Steps are in order of size. */
static double crossover_of(Step *const *steps, guint count)
{
    const Step *below = NULL, *above = NULL;
    for (guint i = 0; i < count; i++) {
        const Step *other = steps[i];
        if (!(other->compute > 0))
            continue;
        if (other->communication > other->compute) {
            below = other;
            above = NULL;
        } else if (!above) {
            above = other;
        }
    }
    if (!below || !above)
        return NAN;
    double excess = log(below->communication / below->compute);
    double shortfall = log(above->compute / above->communication);
    return below->size * pow(above->size / below->size, excess / (excess + shortfall));
}

/* GLib's sort is stable, so each order keeps the one before it among equals. */
static void relate(GPtrArray *steps)
{
    Step **all = (Step **)steps->pdata;
    for (Kind kind = STRONG; kind < KIND_COUNT; kind++) {
        g_ptr_array_sort(steps, kind == STRONG ? by_size : by_load);
        for (guint i = 0; i < steps->len; i++) {
            bool same_size = kind == STRONG && i && alike(all[i - 1], all[i], kind);
            all[i]->base[kind] = same_size ? all[i - 1]->base[kind] : base_of(steps, i, kind);
        }
    }
    g_ptr_array_sort(steps, by_size);
    g_ptr_array_sort(steps, by_hardware);
    for (guint first = 0, end = 0; first < steps->len;) {
        while (end < steps->len && !by_hardware(&all[first], &all[end]))
            end++;
        double crossover = crossover_of(all + first, end - first);
        for (; first < end; first++)
            all[first]->crossover = round(crossover);
    }
}

static void row_shares(json_t *row, const Step *step)
{
    double seconds = rates_of(step->series, step->median).seconds;
    double reduction = median_seconds(step->group, offsetof(Point, reduction));
    double jit = median_seconds(step->group, offsetof(Point, jit));
    row_number(row, "seconds", seconds);
    row_number(row, "communication_share", step->communication / seconds);
    row_number(row, "reduction_share", reduction / seconds);
    row_number(row, "jit_share", jit / (jit + seconds));
}

static void add_step_row(View *view, const Step *step)
{
    json_t *row = row_for_group(view, step->group);
    row_count(row, "n", group_count_values(step->group));
    if (!step->series)
        return;
    row_number(row, "processors", step->processors);
    row_number(row, "median", step->median);
    row_speedup(row, step, STRONG);
    row_speedup(row, step, WEAK);
    row_shares(row, step);
    row_number(row, "compute_seconds", step->compute);
    row_number(row, "communication_seconds", step->communication);
    row_number(row, "crossover_size", step->crossover);
}

static void scaling_rows(View *view, Span block)
{
    g_autoptr(GArray) groups = span_split(block, CONFIGURATION_FIELDS);
    g_autofree Step *steps = g_new(Step, groups->len);
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        Span group = span_at(groups, i);
        const Series *series = group_measured(group);
        steps[i] = series ? step_of(group, series) : (Step){.group = group};
        if (series)
            g_ptr_array_add(measured, &steps[i]);
    }
    relate(measured);
    for (guint i = 0; i < groups->len; i++) {
        if (group_is_shown(steps[i].group))
            add_step_row(view, &steps[i]);
    }
}

static const Column columns[] = {
    GROUP_COLUMNS,
    {"processors", COLUMN_KEY, "processors"},
    {"n", COLUMN_HIDDEN, NULL},
    {"median", COLUMN_FIGURE, NULL},
    {"unit", COLUMN_KEY, NULL},
    {"strong_speedup", COLUMN_FIGURE, "strong"},
    {"strong_efficiency", COLUMN_PERCENT, "efficiency"},
    {"strong_base", COLUMN_KEY, "strong base"},
    {"weak_speedup", COLUMN_FIGURE, "weak"},
    {"weak_efficiency", COLUMN_PERCENT, "efficiency"},
    {"weak_base", COLUMN_KEY, "weak base"},
    {"seconds", COLUMN_FIGURE, NULL},
    {"communication_share", COLUMN_PERCENT, "communication"},
    {"reduction_share", COLUMN_PERCENT, "reduction"},
    {"jit_share", COLUMN_PERCENT, "JIT"},
    {"compute_seconds", COLUMN_HIDDEN, NULL},
    {"communication_seconds", COLUMN_HIDDEN, NULL},
    {"crossover_size", COLUMN_NOTE, "communication outweighs compute below size"},
    {"better", COLUMN_HIDDEN, NULL},
    {"above_peak", COLUMN_NOTE, NULL},
    QUALITY_COLUMNS,
    FAILURE_COLUMNS,
    {"spans", COLUMN_NOTE, "spans"},
    {0},
};

#define SCALED_FIELDS (FIELD(SIZE) | FIELD(RANKS) | FIELD(RESOURCES))

const ViewType scaling_view = {
    .name = "scaling",
    .help = "Strong and weak speed-up and efficiency, and where communication takes over",
    .columns = columns,
    .block = (CONFIGURATION_FIELDS & ~SCALED_FIELDS) | BUILD_FIELDS,
    .row_filters = SCALED_FIELDS,
    .options = {"split"},
    .rows = scaling_rows,
};
