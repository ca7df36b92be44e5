// The entries of gpu-check's output file, and the tables made from them.
#include "bench/cli/fields.h"
#include "bench/cli/gpu_check.h"
#include "bench/cli/outcome.h"

void gpu_check_add_entry(GpuCheck *check, const char *kind, json_t *fields)
{
    // Readers of records recognise an entry by its first key.
    json_t *entry =
        json_pack("{ss ss}", "gpu_check", kind, "run", field_text(check->run_stamp, "run"));
    json_object_update(entry, fields);
    json_array_append_new(check->entries, entry);
    g_autofree char *text = json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autofree char *line = g_strconcat(text, "\n", nullptr);
    if (!check->results->unsaved)
        sink_append(check->results->sink, line, &check->results->unsaved);
}

json_t *gpu_check_get_entries(const GpuCheck *check, const char *kind)
{
    json_t *matching = json_array();
    size_t index;
    json_t *entry;
    json_array_foreach (check->entries, index, entry)
        if (g_str_equal(field_text(entry, "gpu_check"), kind))
            json_array_append(matching, entry);
    return matching;
}

static bool has_same_work(const json_t *record, const json_t *primitive)
{
    return g_str_equal(field_text(record, "benchmark"), "stream") &&
           g_str_equal(field_text(record, "precision"), "f64") &&
           field_whole(record, "size") == GPU_CHECK_STREAM_SIZE &&
           g_str_equal(field_text(record, "kernel"), field_text(primitive, "kernel"));
}

static void add_ratios_to(GpuCheck *check, const json_t *primitive)
{
    if (*field_text(primitive, "reason"))
        cli_say("%s has no vendor primitive: %s", field_text(primitive, "kernel"),
                field_text(primitive, "reason"));
    double vendor_value = json_number_value(json_object_get(primitive, "value"));
    for (guint i = 0; vendor_value > 0 && i < check->results->lines->len; i++) {
        g_autoptr(json_t) record = json_loads(check->results->lines->pdata[i], 0, nullptr);
        const json_t *value = value_at(record, "value");
        if (!value || !has_same_work(record, primitive))
            continue;
        const json_t *invocation = json_object_get(record, "invocation");
        g_autofree char *worker =
            g_strjoin("-", field_text(record, "model"), field_text(invocation, "compiler"),
                      field_text(invocation, "target"), nullptr);
        g_autoptr(json_t) ratio =
            json_pack("{ss ss sf ss ss sO sf}", "kernel", field_text(record, "kernel"), "primitive",
                      field_text(primitive, "name"), "primitive_value", vendor_value, "worker",
                      worker, "variant", field_text(record, "variant"), "value", value, "ratio",
                      json_number_value(value) / vendor_value);
        field_set_text(ratio, "disturbed", field_text(record, "disturbed"));
        if (json_object_get(ratio, "disturbed"))
            json_object_set_new(ratio, "ratio", json_null());
        gpu_check_add_entry(check, "ratio", ratio);
    }
}

void gpu_check_add_ratios(GpuCheck *check)
{
    g_autoptr(json_t) vendor = gpu_check_get_entries(check, "vendor");
    FIELD_FOREACH (primitive, json_array_get(vendor, 0), "primitives")
        add_ratios_to(check, primitive);
}

static void increment_field(json_t *row, const char *key, json_int_t increment)
{
    json_object_set_new(row, key, json_integer(field_whole(row, key) + increment));
}

// One row for each program: its totals, its worst status, and the first reason for that status.
static json_t *build_totals(const GpuCheck *check)
{
    json_t *rows = json_array();
    g_autoptr(json_t) rows_by_worker = json_object();
    size_t index;
    json_t *entry;
    json_array_foreach (check->entries, index, entry) {
        const char *worker = field_text(entry, "worker"), *status = field_text(entry, "status");
        if (!*worker || !*status)
            continue;
        json_t *row = json_object_get(rows_by_worker, worker);
        if (!row) {
            row = json_pack("{ss ss}", "worker", worker, "status", "ok");
            json_object_set(rows_by_worker, worker, row);
            json_array_append_new(rows, row);
        }
        bool is_ok = g_str_equal(status, "ok");
        increment_field(row, "passed", field_whole(entry, "passed"));
        increment_field(row, "failed", field_whole(entry, "failed"));
        increment_field(row, "timed",
                        is_ok && g_str_equal(field_text(entry, "gpu_check"), "timing"));
        double seconds = json_number_value(json_object_get(row, "seconds")) +
                         json_number_value(json_object_get(entry, "seconds"));
        json_object_set_new(row, "seconds", json_real(seconds));
        const char *worst = field_text(row, "status");
        if (!is_ok && !json_is_true(json_object_get(entry, "optional")) &&
            !g_str_equal(worst, status) && !g_str_equal(worst, "failed")) {
            field_set_text(row, "status", status);
            field_set_text(row, "reason", field_text(entry, "reason"));
        }
    }
    return rows;
}

bool gpu_check_print_report(const GpuCheck *check, GError **error)
{
    static const Column ratio_columns[] = {
        {"kernel", COLUMN_SECTION, "stream f64"},
        {"primitive", COLUMN_SECTION, "against"},
        {"worker", COLUMN_FIGURE, nullptr},
        {"variant", COLUMN_FIGURE, nullptr},
        {"value", COLUMN_FIGURE, "GB/s"},
        {"primitive_value", COLUMN_FIGURE, "vendor GB/s"},
        {"ratio", COLUMN_FIGURE, nullptr},
        {"disturbed", COLUMN_FIGURE, nullptr},
        {},
    };
    static const Column total_columns[] = {
        {"worker", COLUMN_FIGURE, nullptr},         {"status", COLUMN_FIGURE, nullptr},
        {"passed", COLUMN_FIGURE, "checks passed"}, {"failed", COLUMN_FIGURE, "checks failed"},
        {"timed", COLUMN_FIGURE, "jobs timed"},     {"seconds", COLUMN_FIGURE, nullptr},
        {"reason", COLUMN_NOTE, nullptr},           {},
    };
    const Results *results = check->results;
    if (results->measured) {
        if (!outcome_print_results(results->lines, FORMAT_TABLE, error))
            return false;
        display_separate();
    }
    g_autoptr(json_t) ratios = gpu_check_get_entries(check, "ratio");
    if (json_array_size(ratios)) {
        if (!display_rows(FORMAT_TABLE, ratio_columns, ratios, error))
            return false;
        display_separate();
    }
    g_autoptr(json_t) totals = build_totals(check);
    return display_rows(FORMAT_TABLE, total_columns, totals, error);
}
