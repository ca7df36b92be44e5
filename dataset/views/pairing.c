#include "dataset/views/pairing.h"

#include <math.h>

#include "dataset/views/peak.h"

/* One round of one run on one physical device. Lists of them are in order of key. */
typedef struct {
    uint64_t key;
    double value;
    guint native; /* its build, in the list of all natives' rounds */
    bool disturbed;
} Round;

bool is_native(const Series *series)
{
    if (!series_is(series, FIELD_DEVICE_KIND, "gpu"))
        return series_is(series, FIELD_MODEL, "host");
    /* HIP also runs on NVIDIA's devices, and CUDA through translation on AMD's. */
    const char *device = series->field[FIELD_DEVICE] ? series->field[FIELD_DEVICE] : "";
    if (series_is(series, FIELD_MODEL, "hip"))
        return !series_is(series, FIELD_BACKEND, "nvidia") && !g_str_has_prefix(device, "NVIDIA") &&
               !g_str_has_prefix(device, "Tesla");
    return series_is(series, FIELD_MODEL, "cuda") && !series_is(series, FIELD_BACKEND, "amd") &&
           !g_str_has_prefix(device, "AMD");
}

static int by_key(const void *a, const void *b)
{
    const Round *x = a, *y = b;
    if (x->key != y->key)
        return x->key > y->key ? 1 : -1;
    return (x->value > y->value) - (x->value < y->value);
}

/* A build measured twice in one round still has one round, at the geometric mean. */
static void merge_repeats(GArray *rounds)
{
    Round *all = (Round *)rounds->data;
    guint kept = 0;
    for (guint first = 0, end; first < rounds->len; first = end) {
        double logs = 0;
        Round merged = all[first];
        for (end = first + 1; end < rounds->len && all[end].key == merged.key; end++) {
            logs += log(all[end].value / merged.value);
            merged.disturbed |= all[end].disturbed;
        }
        merged.value *= exp(logs / (end - first));
        all[kept++] = merged;
    }
    g_array_set_size(rounds, kept);
}

static GArray *rounds_of(Span group)
{
    GArray *rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    for (size_t i = 0; i < group.count; i++) {
        const GArray *points = group.series[i]->points;
        if (!series_is(group.series[i], FIELD_STATUS, "ok"))
            continue;
        for (guint j = 0; j < points->len; j++) {
            const Point *point = &g_array_index(points, Point, j);
            uint64_t place = (uint64_t)point->device << 32 | point->round;
            Round round = {digest_mix(digest_bytes(&point->run, sizeof point->run), place),
                           point->value, .disturbed = point->disturbed};
            g_array_append_val(rounds, round);
        }
    }
    g_array_sort(rounds, by_key);
    merge_repeats(rounds);
    return rounds;
}

static void add_native(Natives *natives, Span group)
{
    natives->failed += group_count(group, "failed");
    natives->skipped += group_count(group, "skipped");
    if (!group_measured(group))
        return;
    Native native = {group, rounds_of(group), group_median(group), excess_over_peak(group)};
    for (guint i = 0; i < native.rounds->len; i++)
        g_array_index(native.rounds, Round, i).native = natives->builds->len;
    g_array_append_vals(natives->rounds, native.rounds->data, native.rounds->len);
    g_array_append_val(natives->builds, native);
}

Natives natives_among(const GArray *groups)
{
    Natives natives = {g_array_new(FALSE, FALSE, sizeof(Native)),
                       g_array_new(FALSE, FALSE, sizeof(Round))};
    for (guint i = 0; i < groups->len; i++) {
        if (is_native(span_at(groups, i).series[0]))
            add_native(&natives, span_at(groups, i));
    }
    if (natives.builds->len > 1)
        g_array_sort(natives.rounds, by_key);
    return natives;
}

void natives_clear(Natives *natives)
{
    for (guint i = 0; i < natives->builds->len; i++)
        g_array_unref(g_array_index(natives->builds, Native, i).rounds);
    g_array_unref(natives->builds);
    g_array_unref(natives->rounds);
}

/* The index of the first round whose key is no less than this. */
static guint first_from(const GArray *rounds, uint64_t key)
{
    guint low = 0, high = rounds->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(rounds, Round, middle).key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A round of two builds. */
typedef struct {
    Round own, other;
} RoundPair;

/* Each side skips to the other's next round, so the time follows the shorter list. */
static GArray *pair_rounds(const GArray *own_rounds, const GArray *other_rounds)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(RoundPair));
    for (guint i = 0, j = 0; i < own_rounds->len && j < other_rounds->len;) {
        RoundPair pair = {g_array_index(own_rounds, Round, i),
                          g_array_index(other_rounds, Round, j)};
        if (pair.own.key < pair.other.key) {
            i = first_from(own_rounds, pair.other.key);
        } else if (pair.other.key < pair.own.key) {
            j = first_from(other_rounds, pair.own.key);
        } else {
            g_array_append_val(pairs, pair);
            i++, j++;
        }
    }
    return pairs;
}

static bool is_disturbed(const RoundPair *pair)
{
    return pair->own.disturbed || pair->other.disturbed;
}

static Match match_rounds(const GArray *rounds, const Native *native)
{
    g_autoptr(GArray) pairs = pair_rounds(rounds, native->rounds);
    const RoundPair *all = (const RoundPair *)pairs->data;
    Match match = {.native = native};
    for (guint i = 0; i < pairs->len; i++)
        match.disturbed += is_disturbed(&all[i]);
    match.rounds = pairs->len - match.disturbed;

    int direction = series_direction(native->group.series[0]);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) native_values = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) log_ratios = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < pairs->len; i++) {
        if (match.rounds && is_disturbed(&all[i]))
            continue;
        double log_ratio = direction * log(all[i].own.value / all[i].other.value);
        g_array_append_val(log_ratios, log_ratio);
        g_array_append_val(values, all[i].own.value);
        g_array_append_val(native_values, all[i].other.value);
    }
    match.log_ratio = stats_get_interval(stats_estimate_location(log_ratios));
    if (match.rounds < VERDICT_ROUNDS)
        match.log_ratio.low = match.log_ratio.high = NAN;
    match.median = stats_median(values);
    match.native_median = stats_median(native_values);
    return match;
}

static Match match_medians(Span group, const Native *native)
{
    double median = group_median(group);
    double estimate = series_direction(group.series[0]) * log(median / native->median);
    return (Match){native, 0, 0, {estimate, NAN, NAN}, median, native->median};
}

/* Ranks a native build by how little its ratio would owe to anything but the model. */
static int rank_similarity(const Series *series, const Native *native, bool on_cpu)
{
    static const Field priorities[] = {FIELD_POWER_LIMIT, FIELD_RUNTIME_ENV, FIELD_COMPILER_FAMILY,
                                       FIELD_COMPILER};
    size_t count =
        on_cpu ? G_N_ELEMENTS(priorities) : 2; /* a GPU's native compiler is the vendor's */
    int rank = 0;
    for (size_t i = 0; i < count; i++)
        rank = 2 * rank +
               (series->field[priorities[i]] == native->group.series[0]->field[priorities[i]]);
    return rank;
}

/* Whether `next` is a better baseline than `best` for the group that has these rounds. Two native
 * builds that ran side by side are compared directly, so that the group's own noise cannot choose
 * between them. A short trial of another build is no reason to give up a verdict. */
static bool is_better_baseline(const GArray *rounds, const Match *next, const Match *best)
{
    constexpr size_t min_rounds_with_outlier = 3;
    g_autoptr(GArray) pairs = pair_rounds(rounds, next->native->rounds);
    g_autoptr(GArray) next_rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    for (guint i = 0; i < pairs->len; i++)
        g_array_append_val(next_rounds, g_array_index(pairs, RoundPair, i).other);
    Match direct = match_rounds(next_rounds, best->native);
    if (direct.rounds >= min_rounds_with_outlier)
        return direct.log_ratio.estimate > 0;
    if (direct.rounds + direct.disturbed) {
        int direction = series_direction(next->native->group.series[0]);
        return direction * next->native_median > direction * best->native_median;
    }
    bool has_interval = next->rounds >= VERDICT_ROUNDS;
    if (has_interval != (best->rounds >= VERDICT_ROUNDS))
        return has_interval;
    return next->log_ratio.estimate < best->log_ratio.estimate;
}

static const Native *find_unpaired_baseline(const Series *series, const Natives *natives,
                                            bool on_cpu)
{
    const Native *best = nullptr;
    int best_rank = -1, direction = series_direction(series);
    for (guint i = 0; i < natives->builds->len; i++) {
        const Native *next = &g_array_index(natives->builds, Native, i);
        int rank = rank_similarity(series, next, on_cpu);
        if (!best || rank > best_rank ||
            (rank == best_rank && direction * next->median > direction * best->median)) {
            best = next;
            best_rank = rank;
        }
    }
    return best;
}

/* For each native build, whether it took part in any of these rounds. */
static GArray *find_partners(const GArray *rounds, const Natives *natives)
{
    GArray *partners =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), natives->builds->len);
    const Round *all = (const Round *)natives->rounds->data;
    for (guint i = 0; i < rounds->len; i++) {
        uint64_t key = g_array_index(rounds, Round, i).key;
        for (guint j = first_from(natives->rounds, key);
             j < natives->rounds->len && all[j].key == key; j++)
            g_array_index(partners, bool, all[j].native) = true;
    }
    return partners;
}

/* It is chosen over all rounds: taking the fastest of each round would turn noise into a bias. */
Match match_baseline(Span group, const Natives *natives)
{
    Match best = {.log_ratio = {NAN, NAN, NAN}};
    const Series *series = group_measured(group);
    if (!natives->builds->len || !series)
        return best;
    bool on_cpu = series_is(series, FIELD_DEVICE_KIND, "cpu");
    g_autoptr(GArray) rounds = rounds_of(group);
    g_autoptr(GArray) partners = find_partners(rounds, natives);
    int best_rank = -1;
    for (guint i = 0; i < natives->builds->len; i++) {
        if (!g_array_index(partners, bool, i))
            continue;
        const Native *native = &g_array_index(natives->builds, Native, i);
        int rank = rank_similarity(series, native, on_cpu);
        if (rank < best_rank)
            continue;
        Match next = match_rounds(rounds, native);
        if (!best.native || rank > best_rank || is_better_baseline(rounds, &next, &best))
            best = next;
        best_rank = rank;
    }
    return best.native ? best
                       : match_medians(group, find_unpaired_baseline(series, natives, on_cpu));
}
