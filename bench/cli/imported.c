#include "bench/cli/imported.h"

#include "bench/cli/babelstream_rate.h"
#include "bench/cli/fields.h"
#include "bench/cli/imported_device.h"
#include "bench/cli/log_date.h"
#include "bench/cli/named_regex.h"
#include "bench/cli/number.h"
#include "bench/cli/printed_number.h"
#include "dataset/record.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define UNKNOWN_TIME "1970-01-01T00:00:00Z"

// The largest ratio between sizes that round to what a log printed, for one to be estimated.
constexpr double MAX_ESTIMATE_RATIO = 1.1;

// The number in the range with the largest power of two or of ten as a factor; 0 if there is none.
static json_int_t find_roundest_integer(double low, double high)
{
    double best = 0;
    double best_step = 0;
    static const double bases[] = {2, 10};
    for (const double *base = bases; base < bases + G_N_ELEMENTS(bases); base++)
        for (int power = 0; pow(*base, power) <= high; power++) {
            double step = pow(*base, power);
            if (step > best_step && floor(high / step) * step >= low) {
                best_step = step;
                best = floor(high / step) * step;
            }
        }
    return (json_int_t)best;
}

// The element counts that round to the printed size. Up to 5.0, text gives only the bytes of one
// array and of all three, to one decimal place; a spreadsheet may print 3.36E+07.
static Range get_element_range(const json_t *run, int element_bytes)
{
    if (value_string(run, "elements")) {
        double elements = g_ascii_strtod(field_text(run, "elements"), nullptr);
        double margin = floor(json_number_value(value_at(run, "elements_resolution")) / 2);
        bool is_round = elements + margin >= (elements - margin) * MAX_ESTIMATE_RATIO; // as 1e8
        return is_round ? (Range){elements, elements}
                        : (Range){elements - margin, elements + margin};
    }
    const char *unit = field_text(run, "size_unit");
    Range array = babelstream_get_size_range(field_text(run, "array"), unit);
    Range total = babelstream_get_size_range(field_text(run, "total"), unit);
    double third = (total.low + total.high) / 6;
    if (value_string(run, "total") && third > array.low && third < array.high)
        array = (Range){fmax(array.low, total.low / 3), fmin(array.high, total.high / 3)};
    return (Range){floor(array.low / element_bytes), ceil(array.high / element_bytes)};
}

static bool set_size(json_t *fields, const json_t *run, Range range, json_int_t requested,
                     GError **error)
{
    const char *elements = value_string(run, "elements");
    g_autofree char *printed =
        g_strdup_printf("%s %s", elements ? elements : field_text(run, "array"),
                        elements ? "elements" : field_text(run, "size_unit"));
    json_int_t size = requested;
    if (range.low == range.high) {
        size = range.low < 0x1p53 ? (json_int_t)range.low : 0;
    } else if (!requested) {
        if (range.high < 0x1p53 && range.high < range.low * MAX_ESTIMATE_RATIO)
            size = find_roundest_integer(range.low, range.high);
        json_object_set(json_object_get(fields, "source"), "size_estimated", json_true());
    } else if ((double)requested < range.low || (double)requested > range.high) {
        return cli_fail(error, CLI_USAGE, "--size does not fit the log's arrays of %s", printed);
    }
    json_object_set_new(fields, "size", json_integer(size));
    return size ||
           cli_fail(error, CLI_USAGE, "arrays of %s could be of many sizes; give --size", printed);
}

static bool set_problem(json_t *fields, const json_t *run, const ImportOptions *options,
                        GError **error)
{
    int element_bytes = babelstream_get_element_bytes(field_text(run, "precision"));
    bool has_size = value_string(run, "elements") || value_string(run, "array");
    // A run that failed before its table may have printed neither.
    if (!element_bytes || !has_size)
        return json_is_null(json_object_iter_value(json_object_iter(value_at(run, "rows")))) ||
               cli_fail(error, CLI_USAGE,
                        "the log does not describe this table's arrays; give %s%s%s",
                        has_size ? "" : "--size N", has_size || element_bytes ? "" : " and ",
                        element_bytes ? "" : "--precision f32 or f64");
    field_set_text(fields, "precision", element_bytes == 4 ? "f32" : "f64");
    return set_size(fields, run, get_element_range(run, element_bytes), options->size, error);
}

static json_t *describe_source(const json_t *run, const char *language)
{
    // The ports to the JVM and Julia print paths, which differ between machines.
    static NamedRegex path_regex = {"; (?:java_)?home=.*(?=\\)$)|(?<=^julia; ).*[/\\\\]"};
    g_autofree char *implementation =
        named_regex_remove(&path_regex, field_text(run, "implementation"));
    json_t *source = json_pack("{ss}", "tool", "BabelStream");
    field_set_text(source, "version", value_string(run, "version"));
    field_set_text(source, "language", language);
    field_set_text(source, "implementation", implementation);
    field_set_text(source, "device", value_string(run, "device"));
    int64_t repetitions;
    if (number_parse_whole(field_text(run, "repetitions"), &repetitions))
        json_object_set_new(source, "repetitions", json_integer(repetitions));
    if (json_object_size(value_at(run, "settings.columns")))
        json_object_set(source, "columns", value_at(run, "settings.columns"));
    return source;
}

// Versions, languages and implementations are different code. The version after 5.0 still calls
// itself that.
static json_t *describe_revision(const json_t *run, const json_t *source)
{
    const char *language = field_text(source, "language");
    const char *implementation = field_text(source, "implementation");
    if (!value_string(run, "version"))
        return *language ? json_string(language) : nullptr;
    bool names_language = strstr(implementation, language);
    return json_sprintf("%s%s %s%s%s", field_text(run, "version"),
                        value_at(run, "order") ? "+" : "", names_language ? "" : language,
                        names_language ? "" : " ", implementation);
}

// So that 4 and 4.0 fall in one group, a cell that is a number becomes one.
static json_t *convert_cell(const char *text)
{
    double number;
    if (!number_parse_real(text, &number))
        return json_string(text);
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

static json_t *describe_params(const json_t *run, const json_t *row, const char *path)
{
    static NamedRegex memory_regex = {"(?<managed>managed)|page ?fault"};
    json_t *params =
        json_pack("{ss}", "statistic", json_is_null(row) ? "best" : field_text(row, "statistic"));
    g_autoptr(json_t) memory = named_regex_capture(
        &memory_regex, field_text(run, value_string(run, "memory") ? "memory" : "implementation"));
    if (memory)
        field_set_text(params, "memory", value_string(memory, "managed") ? "managed" : "system");
    const char *column;
    json_t *cell;
    json_object_foreach (value_at(run, "settings.params"), column, cell) {
        json_object_set_new(params, column, convert_cell(json_string_value(cell)));
        cli_say_once("%s: the column '%s' becomes params.%s, so its values do not pool", path,
                     column, column);
    }
    return params;
}

// A log proves that validation ran only if the program reports failures on standard output, or if
// it holds a failure. Scala's tolerance for the arrays is so large that they always pass.
static json_t *describe_check(const json_t *run, const char *language)
{
    bool reports_on_stdout = value_string(run, "banner") &&
                             (!g_strcmp0(language, "Fortran") || !g_strcmp0(language, "Julia"));
    bool is_known =
        reports_on_stdout || (value_string(run, "failure") && g_strcmp0(language, "Scala") != 0);
    return json_pack("{ss sn}", "method", is_known ? "program" : "unknown", "detects_lost_term");
}

// Only `dot` computes the sum. Null if the kernel passed.
static const char *get_failure(const json_t *run, const char *kernel, const json_t *row)
{
    return value_string(run,
                        json_is_null(row) || !strcmp(kernel, "dot") ? "failure" : "array_failure");
}

static json_t *create_record(json_t *fields, const json_t *run, const char *kernel,
                             const json_t *row, const char *path)
{
    const char *failure = get_failure(run, kernel, row);
    json_t *record = json_pack("{si sn sn si sn ss ss? ss ss so sO? ss}", "schema", RECORD_SCHEMA,
                               "id", "run", "round", 1, "time", "status", failure ? "failed" : "ok",
                               "reason", failure, "benchmark", "babelstream", "kernel", kernel,
                               "params", describe_params(run, row, path), "value",
                               failure ? nullptr : json_object_get(row, "value"), "unit", "GB/s");
    json_object_update(record, fields);
    return record;
}

// A name-based UUID, of RFC 9562's version 8.
static json_t *create_uuid(const json_t *contents)
{
    g_autofree char *text = field_key(contents);
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return json_sprintf("%.8s-%.4s-8%.3s-8%.3s-%.12s", hex, hex + 8, hex + 12, hex + 15, hex + 18);
}

// Stored ids depend on what is hashed here, and a change would count those records twice.
static void set_ids(json_t *records)
{
    g_autoptr(json_t) run = create_uuid(records);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        g_autoptr(json_t) name = json_pack("[Os]", run, field_text(record, "kernel"));
        json_object_set(record, "run", run);
        json_object_set_new(record, "id", create_uuid(name));
    }
}

// Returns null if `date` is null or unreadable. Warns of each cause once per log.
static char *parse_date(const char *date, const char *path)
{
    const char *warning = nullptr;
    char *time = date ? log_date_parse(date, &warning) : nullptr;
    static GHashTable *warned;
    if (!warned)
        warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    if (warning && g_hash_table_add(warned, g_strconcat(path, warning, nullptr)))
        cli_say("%s: warning: the date '%s' %s; --time overrides it", path, date, warning);
    return time;
}

// Sets what the ids do not depend on, which is what record_identity_digest() omits.
static bool annotate_records(json_t *records, const json_t *run, const ImportOptions *options,
                             const char *path, GError **error)
{
    g_autofree char *file = g_filename_display_basename(path);
    g_autofree char *timestamp =
        options->time ? nullptr : parse_date(value_string(run, "timestamp"), path);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        json_t *value = json_object_get(record, "value");
        json_real_set(value, round_to_digits(json_real_value(value), DBL_DIG));
        field_set_text(json_object_get(record, "source"), "file", file);
        field_set_text(record, "time", timestamp);
        json_object_set_new(record, "check",
                            describe_check(run, imported_get_language(run, options)));
        if (!options->time && !strcmp(field_text(record, "time"), UNKNOWN_TIME))
            cli_say_once("%s: warning: runs without a readable date are dated 1970; give --time",
                         path);
        if (!record_check(record, error))
            return false;
    }
    return true;
}

// A column describes its own row, so it overrides the option, which describes all.
static ImportOptions apply_columns(const json_t *run, ImportOptions options)
{
    const json_t *stated = value_at(run, "settings.stated");
    const struct {
        const char *name;
        char **option;
    } columns[] = {{"device", &options.device},     {"model", &options.model},
                   {"language", &options.language}, {"compiler", &options.compiler},
                   {"flags", &options.flags},       {"threads", &options.threads}};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (value_string(stated, columns[i].name))
            *columns[i].option = (char *)value_string(stated, columns[i].name);
    return options;
}

static json_t *describe_run(const json_t *run, const ImportOptions *options, const char *path)
{
    const json_t *stated = value_at(run, "settings.stated");
    const char *date = value_string(value_string(stated, "date") ? stated : run, "date");
    g_autofree char *time = options->time ? g_strdup(options->time) : parse_date(date, path);
    json_t *source = describe_source(run, imported_get_language(run, options));
    return json_pack("{ss ss? ss? so? si so s{ss* ss*} sO*}", "time", time ? time : UNKNOWN_TIME,
                     "compiler", options->compiler, "flags", options->flags, "kernel_revision",
                     describe_revision(run, source), "ranks", 1, "source", source, "env", "driver",
                     value_string(run, "driver"), "host", value_string(stated, "host"), "labels",
                     options->labels);
}

static void set_thread_count(json_t *fields, const json_t *run, const ImportOptions *options)
{
    const char *threads = value_string(run, "threads");
    if (!threads && (value_at(run, "settings.stated.threads") ||
                     !strcmp(field_text(fields, "device_kind"), "cpu")))
        threads = options->threads;
    if (threads)
        json_object_set_new(fields, "resources",
                            json_pack("{so}", "threads", convert_cell(threads)));
}

json_t *imported_create_records(json_t *run, const ImportOptions *command_options, const char *path,
                                GError **error)
{
    ImportOptions options = apply_columns(run, *command_options);
    g_autoptr(json_t) fields = describe_run(run, &options, path);
    if (!set_problem(fields, run, &options, error) ||
        !imported_set_device(fields, run, &options, path, error))
        return nullptr;
    set_thread_count(fields, run, &options);
    // The failure of the sum is recorded even if the table was cut down to other kernels.
    g_autoptr(json_t) rows = json_deep_copy(json_object_get(run, "rows"));
    if (value_string(run, "failure") && !value_string(run, "array_failure"))
        json_object_update_missing_new(rows, json_pack("{sn}", "dot"));
    g_autoptr(json_t) records = json_array();
    const char *kernel;
    json_t *row;
    json_object_foreach (rows, kernel, row)
        json_array_append_new(records, create_record(fields, run, kernel, row, path));
    set_ids(records);
    return annotate_records(records, run, &options, path, error) ? json_incref(records) : nullptr;
}
