#include "dataset/views/geomean.h"

#include <math.h>
#include <string.h>

static const char *const declared_kernels[] = {
    "stream/copy",    "stream/mul", "stream/add",    "stream/triad", "stream/dot",
    "stream/nstream", "pi/pi",      "jacobi/jacobi", "nbody/nbody",  NULL,
};

#define MEAN_FIELDS                                                                                \
    (FIELDS(DEVICE, DEVICE_KIND) | FIELD(VARIANT) | FIELD(MACHINE) |                               \
     (BUILD_FIELDS & ~FIELD(KERNEL_REVISION)))

typedef struct {
    Interval sum;
    size_t count;
    const char *fault, *revision;
    bool mismatched;
} Tally;

typedef struct {
    GHashTable *natives; /* a set of series */
    bool unpaired, revised, spanning, disturbed, unvalidated;
    Tally tallies[];
} Mean;

static const char *const *kernels_of(const View *view)
{
    return view->mean_of ? (const char *const *)view->mean_of : declared_kernels;
}

static int by_build(gconstpointer a, gconstpointer b, gpointer view)
{
    return series_order(a, b, MEAN_FIELDS | ((View *)view)->split);
}

static void add_scaled(Interval *sum, Interval part, double weight)
{
    sum->estimate += part.estimate * weight;
    sum->low += part.low * weight;
    sum->high += part.high * weight;
}

static void mean_free(void *mean)
{
    g_hash_table_unref(((Mean *)mean)->natives);
    g_free(mean);
}

typedef struct {
    GTree *means;        /* by build */
    GHashTable *present; /* each benchmark that has a record on a device */
} Means;

static void means_free(void *means)
{
    g_tree_unref(((Means *)means)->means);
    g_hash_table_unref(((Means *)means)->present);
    g_free(means);
}

static Means *means_of(View *view)
{
    if (!view->state) {
        Means means = {g_tree_new_full(by_build, view, NULL, mean_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        view->state = g_memdup2(&means, sizeof means);
        view->free_state = means_free;
    }
    return view->state;
}

/* `name` may go on to a kernel. */
static char *presence_key(const Series *series, const char *name)
{
    const char *device = series->field[FIELD_DEVICE];
    return g_strdup_printf("%.*s/%s", (int)strcspn(name, "/"), name, device ? device : "");
}

void geomean_note(View *view, const Series *series)
{
    g_hash_table_add(means_of(view)->present, presence_key(series, series->field[FIELD_BENCHMARK]));
}

/* Whoever ran only some of the benchmarks was not after the mean. */
static bool is_wanted(View *view, const Series *build)
{
    for (size_t i = 0; !view->mean_of && declared_kernels[i]; i++) {
        g_autofree char *key = presence_key(build, declared_kernels[i]);
        if (!g_hash_table_contains(means_of(view)->present, key))
            return false;
    }
    return true;
}

static Mean *mean_of(View *view, const Series *build)
{
    Mean *mean = g_tree_lookup(means_of(view)->means, build);
    if (!mean) {
        mean = g_malloc0(sizeof(Mean) + g_strv_length((char **)kernels_of(view)) * sizeof(Tally));
        mean->natives = g_hash_table_new(NULL, NULL);
        g_tree_insert(means_of(view)->means, (Series *)build, mean);
    }
    return mean;
}

static void add_outcome(Mean *mean, Tally *tally, Outcome outcome)
{
    if (!tally->fault)
        tally->fault = outcome.fault;
    if (!outcome.native)
        return;
    const char *revision = outcome.build->field[FIELD_KERNEL_REVISION];
    mean->revised |= tally->count && revision != tally->revision;
    mean->unpaired |= !outcome.paired;
    mean->spanning |= outcome.spanning;
    mean->disturbed |= outcome.disturbed;
    mean->unvalidated |= outcome.unvalidated;
    tally->mismatched |= outcome.mismatched;
    g_hash_table_add(mean->natives, (Series *)outcome.native);
    add_scaled(&tally->sum, outcome.log_ratio, 1);
    tally->revision = revision;
    tally->count++;
}

void geomean_add(View *view, Outcome outcome)
{
    const char *const *field = outcome.build->field;
    g_autofree char *name = g_strconcat(field[FIELD_BENCHMARK], "/", field[FIELD_KERNEL], NULL);
    const char *const *kernels = kernels_of(view);
    for (size_t i = 0; kernels[i]; i++) {
        if (g_str_equal(kernels[i], name)) {
            Mean *mean = mean_of(view, outcome.build);
            add_outcome(mean, &mean->tallies[i], outcome);
        }
    }
}

static void row_baselines(json_t *row, const Mean *mean)
{
    guint length;
    g_autofree gpointer *natives = g_hash_table_get_keys_as_array(mean->natives, &length);
    g_autofree char *model = group_texts((Span){(Series **)natives, length}, FIELD_MODEL);
    g_autofree char *compiler = group_texts((Span){(Series **)natives, length}, FIELD_COMPILER);
    row_text(row, "baseline_model", model);
    row_text(row, "baseline_compiler", compiler);
    json_object_set_new(row, "paired", json_boolean(!mean->unpaired));
}

/* A mean is quoted alone, so it repeats the warnings of its kernels. */
static void row_warnings(json_t *row, const Mean *mean, const char *const *kernels)
{
    g_autoptr(GString) mismatch = g_string_new(NULL), spans = g_string_new(NULL);
    for (size_t i = 0; kernels[i]; i++) {
        if (mean->tallies[i].mismatched)
            list_append(mismatch, ", ", "in %s", kernels[i]);
    }
    if (mean->revised)
        list_append(spans, "; ", "several revisions of a kernel");
    if (mean->spanning)
        list_append(spans, "; ", "several drivers, sites or images");
    row_text(row, "mismatch", mismatch->str);
    row_text(row, "spans", spans->str);
    row_text(row, "validation", mean->unvalidated ? "unknown" : nullptr);
}

/* A failure whose power limit could not be inferred counts against the mean at each limit. */
static const char *find_fault(View *view, const Series *build, const Mean *mean, guint kernel)
{
    if (mean->tallies[kernel].fault)
        return mean->tallies[kernel].fault;
    Series without_limit = *build;
    without_limit.field[FIELD_POWER_LIMIT] = nullptr;
    const Mean *other = g_tree_lookup(means_of(view)->means, &without_limit);
    return other ? other->tallies[kernel].fault : nullptr;
}

/* Each kernel weighs the same, however many configurations it ran in. Kernels share their rounds,
 * so their errors may be fully correlated: the mean of the bounds allows for that. */
static gboolean add_mean_row(gpointer build, gpointer data, gpointer view)
{
    if (!is_wanted(view, build))
        return FALSE;
    const Mean *mean = data;
    const Tally *tallies = mean->tallies;
    const char *const *kernels = kernels_of(view);
    guint count = g_strv_length((char **)kernels);
    g_autoptr(GString) absent = g_string_new(NULL);
    Interval total = {0};
    for (guint i = 0; i < count; i++) {
        const char *fault = find_fault(view, build, mean, i);
        if (fault)
            list_append(absent, ", ", "%s (%s)", kernels[i], fault);
        else if (!tallies[i].count)
            list_append(absent, ", ", "%s", kernels[i]);
        else
            add_scaled(&total, tallies[i].sum, 1.0 / (double)tallies[i].count / count);
    }
    json_t *row = view_add_row(view);
    row_fields(row, build, MEAN_FIELDS | ((View *)view)->split);
    row_text(row, "benchmark", "geomean");
    row_text(row, "kernel", "geomean");
    g_autofree char *names = g_strjoinv(",", (char **)kernels);
    row_text(row, "mean_of", names);
    row_text(row, "absent", absent->str);
    if (absent->len) {
        row_text(row, "caveat", "incomplete");
        return FALSE;
    }
    row_set_ratio(row, total);
    row_set_verdict(row, total, 0);
    row_baselines(row, mean);
    row_warnings(row, mean, kernels);
    if (isnan(total.low))
        row_text(row, "caveat",
                 mean->unpaired    ? "unpaired"
                 : mean->disturbed ? "disturbed"
                                   : "too few rounds");
    return FALSE;
}

void geomean_rows(View *view)
{
    g_tree_foreach(means_of(view)->means, add_mean_row, view);
}
