#include "dataset/views/group.h"

static void summarise(View *view, Span group)
{
    json_t *row = row_for_group(view, group);
    g_autoptr(GArray) values = group_values(group);
    g_autofree char *algorithm = group_texts(group, FIELD_ALGORITHM);
    g_autofree char *fp_policy = group_texts(group, FIELD_FP_POLICY);
    double median = stats_quantile(values, 0.5);
    double q1 = stats_quantile(values, 0.25), q3 = stats_quantile(values, 0.75);
    row_count(row, "n", values->len);
    row_number(row, "median", median);
    row_number(row, "q1", q1);
    row_number(row, "q3", q3);
    if (values->len > 1)
        row_number(row, "spread", (q3 - q1) / median);
    row_number(row, "best", stats_quantile(values, series_direction(group.series[0]) > 0));
    row_text(row, "algorithm", algorithm);
    row_text(row, "fp_policy", fp_policy);
}

static void summary_rows(View *view, Span block)
{
    g_autoptr(GArray) groups = span_split(block, BUILD_FIELDS);
    for (guint i = 0; i < groups->len; i++)
        summarise(view, span_at(groups, i));
}

static const Column columns[] = {
    GROUP_COLUMNS,
    {"n", COLUMN_FIGURE, NULL},
    {"median", COLUMN_FIGURE, NULL},
    {"best", COLUMN_FIGURE, NULL},
    {"unit", COLUMN_KEY, NULL},
    {"spread", COLUMN_PERCENT, NULL},
    {"share_of_peak", COLUMN_PERCENT, "of peak"},
    {"q1", COLUMN_HIDDEN, NULL},
    {"q3", COLUMN_HIDDEN, NULL},
    {"better", COLUMN_HIDDEN, NULL},
    {"algorithm", COLUMN_HIDDEN, NULL},
    {"fp_policy", COLUMN_HIDDEN, NULL},
    {"above_peak", COLUMN_NOTE, NULL},
    QUALITY_COLUMNS,
    FAILURE_COLUMNS,
    {"spans", COLUMN_NOTE, "spans"},
    {0},
};

const ViewType summary_view = {
    .name = "summary",
    .help = "Count, median, spread and best of each group",
    .columns = columns,
    .block = CONFIGURATION_FIELDS,
    .options = {"split"},
    .rows = summary_rows,
};
