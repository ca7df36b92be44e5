/* Speed over the device's native model, from the ratios of rounds that both took part in. */
#include <string.h>

#include "dataset/views/geomean.h"
#include "dataset/views/pairing.h"

/* `unset` stands for a side that lacks the field. If it is null, such a side matches any value. */
static void append_mismatch(GString *list, Span group, Span native, Field field, const char *unset)
{
    g_autofree char *own_texts = group_texts(group, field);
    g_autofree char *native_texts = group_texts(native, field);
    const char *own = own_texts ? own_texts : unset, *other = native_texts ? native_texts : unset;
    if (own && other && strcmp(own, other) != 0)
        list_append(list, "; ", "%s %s against %s", field_name(field), own, other);
}

static void row_mismatch(json_t *row, Span group, Span native)
{
    g_autoptr(GString) mismatch = g_string_new(NULL);
    append_mismatch(mismatch, group, native, FIELD_ALGORITHM, nullptr);
    append_mismatch(mismatch, group, native, FIELD_FP_POLICY, nullptr);
    append_mismatch(mismatch, group, native, FIELD_TECHNIQUES, "none");
    append_mismatch(mismatch, group, native, FIELD_RUNTIME_ENV, "none");
    append_mismatch(mismatch, group, native, FIELD_POWER_LIMIT, nullptr);
    if (series_is(group.series[0], FIELD_DEVICE_KIND, "cpu"))
        append_mismatch(mismatch, group, native, FIELD_COMPILER, nullptr);
    row_text(row, "mismatch", mismatch->str);
}

static bool is_paired(const Match *match)
{
    return match->rounds || match->disturbed;
}

static void row_match(json_t *row, Span group, const Match *found)
{
    Span native = found->native->group;
    const char *const *baseline = native.series[0]->field;
    if (is_paired(found)) {
        row_count(row, "n", found->rounds);
        row_count(row, "disturbed", found->disturbed);
    }
    row_number(row, "median", found->median);
    row_number(row, "baseline_median", found->native_median);
    row_set_ratio(row, found->log_ratio);
    row_set_verdict(row, found->log_ratio, 0);
    json_object_set_new(row, "paired", json_boolean(is_paired(found)));
    if (!is_paired(found))
        row_text(row, "caveat", "unpaired");
    else if (found->rounds < VERDICT_ROUNDS)
        row_text(row, "caveat", found->disturbed ? "disturbed" : "too few rounds");
    row_text(row, "baseline_model", baseline[FIELD_MODEL]);
    row_text(row, "baseline_compiler", baseline[FIELD_COMPILER]);
    row_text(row, "baseline_flags", baseline[FIELD_FLAGS]);
    row_text(row, "baseline_kernel_revision", baseline[FIELD_KERNEL_REVISION]);
    row_mismatch(row, group, native);
    row_sites(row, group, native);
    row_set_validation(row, native);
    if (found->native->above_peak && !value_at(row, "above_peak"))
        json_object_set_new(row, "above_peak",
                            json_sprintf("native is %s", found->native->above_peak));
}

/* Why leaving this configuration out of a mean, or in it, could flatter the build. */
static const char *fault_of(Span group, const Natives *natives)
{
    if (group_count(group, "failed"))
        return "failed";
    if (natives->failed)
        return "baseline failed";
    if (!group_measured(group))
        return natives->builds->len ? "skipped" : NULL;
    return natives->skipped && !natives->builds->len ? "baseline skipped" : NULL;
}

static void compare_build(View *view, Span group, const Natives *natives)
{
    Match found = match_baseline(group, natives);
    json_t *row = row_for_group(view, group);
    row_count(row, "baseline_failed", natives->failed);
    if (found.native) {
        row_match(row, group, &found);
    } else if (group_measured(group)) {
        row_number(row, "median", group_median(group));
        row_text(row, "caveat", "missing baseline");
    } else {
        row_text(row, "caveat", group_count(group, "failed") ? "failed" : "skipped");
    }
    geomean_add(view, (Outcome){
                          .build = group.series[0],
                          .native = found.native ? group_measured(found.native->group) : NULL,
                          .log_ratio = found.log_ratio,
                          .paired = is_paired(&found),
                          .disturbed = found.disturbed && found.rounds < VERDICT_ROUNDS,
                          .unvalidated = value_at(row, "validation"),
                          .mismatched = value_at(row, "mismatch"),
                          .spanning = value_at(row, "spans"),
                          .fault = fault_of(group, natives),
                      });
}

static void compare_rows(View *view, Span block)
{
    g_autoptr(GArray) groups = span_split(block, BUILD_FIELDS);
    Natives natives = natives_among(groups);
    geomean_note(view, block.series[0]);
    for (guint i = 0; i < groups->len; i++) {
        if (!is_native(span_at(groups, i).series[0]))
            compare_build(view, span_at(groups, i), &natives);
    }
    natives_clear(&natives);
}

static const Column columns[] = {
    GROUP_COLUMNS,
    {"median", COLUMN_FIGURE, NULL},
    {"baseline_median", COLUMN_FIGURE, "native"},
    {"unit", COLUMN_KEY, NULL},
    RATIO_COLUMNS,
    {"n", COLUMN_KEY, "rounds"},
    {"paired", COLUMN_HIDDEN, NULL},
    {"baseline_model", COLUMN_KEY, "native"},
    {"baseline_compiler", COLUMN_KEY, "native by"},
    {"baseline_flags", COLUMN_HIDDEN, NULL},
    {"baseline_kernel_revision", COLUMN_HIDDEN, NULL},
    {"better", COLUMN_HIDDEN, NULL},
    {"above_peak", COLUMN_NOTE, NULL},
    QUALITY_COLUMNS,
    FAILURE_COLUMNS,
    {"baseline_failed", COLUMN_NOTE, "native failed"},
    {"mismatch", COLUMN_NOTE, "mismatch"},
    {"spans", COLUMN_NOTE, "spans"},
    {"mean_of", COLUMN_HIDDEN, NULL},
    {"absent", COLUMN_NOTE, "absent"},
    {0},
};

const ViewType compare_view = {
    .name = "compare",
    .help = "Speed over the device's native model, with an interval and a verdict",
    .columns = columns,
    .block = CONFIGURATION_FIELDS,
    .row_filters = BUILD_FIELDS,
    .needs = is_native,
    .options = {"split", "mean_of"},
    .rows = compare_rows,
    .finish = geomean_rows,
};
