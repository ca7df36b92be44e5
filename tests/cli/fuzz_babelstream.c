// A log, through the parser and into records, which must be valid and the same each time.
#include "bench/cli/babelstream.h"
#include "bench/cli/imported.h"
#include "dataset/record.h"

static void check_run(json_t *run, const ImportOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) records = imported_create_records(run, options, "log", &error);
    g_assert(!records != !error);
    g_autoptr(json_t) again = imported_create_records(run, options, "log", NULL);
    g_assert(!records || json_equal(records, again));
    for (size_t i = 0; i < json_array_size(records); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        value_append_json(line, json_array_get(records, i));
        g_autoptr(json_t) record = record_parse(line->str, line->len, NULL);
        g_assert(record && !value_at(record, "value") != !value_at(record, "reason"));
        bool is_dot = g_str_equal(value_string(record, "kernel"), "dot");
        g_assert(!value_at(record, "value") ||
                 !value_at(run, is_dot ? "failure" : "array_failure"));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const ImportOptions choices[] = {{0}, {.device = "Tesla V100", .model = "omp"}};
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) defaults =
        length % 4 == 3 ? json_pack("{ss}", "elements", "33554432") : nullptr;
    g_autoptr(json_t) runs =
        babelstream_read((const char *)bytes, length, "log", defaults, problems);
    for (size_t i = 0; i < json_array_size(runs); i++)
        check_run(json_array_get(runs, i), &choices[length % 2]);
    return 0;
}
