#include "dataset/record.h"

#include <string.h>

typedef enum {
    TYPE_TEXT,
    TYPE_CHOICE,
    TYPE_UUID,
    TYPE_TIME,
    TYPE_WHOLE,
    TYPE_ORDINAL,
    TYPE_NONNEGATIVE,
    TYPE_FIGURE,
    TYPE_SAMPLES,
    TYPE_BOOLEAN,
    TYPE_OBJECT,
} Type;

static const char *const expectations[] = {
    [TYPE_TEXT] = "text",
    [TYPE_UUID] = "a UUID",
    [TYPE_TIME] = "a time such as 2026-03-14T09:26:53Z",
    [TYPE_WHOLE] = "a whole number from 0",
    [TYPE_ORDINAL] = "a whole number from 1 to 2147483647",
    [TYPE_NONNEGATIVE] = "a number from 0",
    [TYPE_FIGURE] = "a number from 1e-30 to 1e30",
    [TYPE_SAMPLES] = "a list of numbers from 0",
    [TYPE_BOOLEAN] = "true or false",
    [TYPE_OBJECT] = "an object",
};

/* The kinds of line, as bits: each field says which kinds need it. */
enum {
    MEASURED = 1,
    UNMEASURED = 2,
    RETRACT = 4,
    RESTORE = 8,
    RECORDS = MEASURED | UNMEASURED,
    ALL = RECORDS | RETRACT | RESTORE,
};

typedef struct {
    const char *name;
    Type type;
    unsigned needed_by;
    const char *choices[4];
} Rule;

static const Rule record_rules[] = {
    {"schema", TYPE_ORDINAL, ALL, {0}},
    {"id", TYPE_UUID, ALL, {0}},
    {"run", TYPE_UUID, ALL, {0}},
    {"round", TYPE_ORDINAL, RECORDS, {0}},
    {"time", TYPE_TIME, ALL, {0}},
    {"status", TYPE_CHOICE, RECORDS, {"ok", "failed", "skipped"}},
    {"reason", TYPE_TEXT, UNMEASURED | RETRACT, {0}},
    {"benchmark", TYPE_TEXT, RECORDS, {0}},
    {"benchmark_version", TYPE_WHOLE, 0, {0}},
    {"kernel", TYPE_TEXT, RECORDS, {0}},
    {"variant", TYPE_CHOICE, 0, {"plain", "tuned"}},
    {"precision", TYPE_CHOICE, 0, {"f32", "f64"}},
    {"size", TYPE_WHOLE, 0, {0}},
    {"params", TYPE_OBJECT, 0, {0}},
    {"algorithm", TYPE_TEXT, 0, {0}},
    {"fp_policy", TYPE_TEXT, 0, {0}},
    {"tuning", TYPE_OBJECT, 0, {0}},
    {"model", TYPE_TEXT, RECORDS, {0}},
    {"backend", TYPE_TEXT, 0, {0}},
    {"compiler", TYPE_TEXT, 0, {0}},
    {"flags", TYPE_TEXT, 0, {0}},
    {"kernel_revision", TYPE_TEXT, 0, {0}},
    {"device", TYPE_TEXT, MEASURED, {0}},
    {"device_kind", TYPE_CHOICE, MEASURED, {"gpu", "cpu"}},
    {"device_uuid", TYPE_TEXT, 0, {0}},
    {"ranks", TYPE_ORDINAL, 0, {0}},
    {"resources", TYPE_OBJECT, 0, {0}},
    {"value", TYPE_FIGURE, MEASURED, {0}},
    {"unit", TYPE_TEXT, MEASURED, {0}},
    {"better", TYPE_CHOICE, 0, {"higher", "lower"}},
    {"samples", TYPE_SAMPLES, 0, {0}},
    {"work", TYPE_OBJECT, 0, {0}},
    {"phases", TYPE_OBJECT, 0, {0}},
    {"details", TYPE_OBJECT, 0, {0}},
    {"energy", TYPE_OBJECT, 0, {0}},
    {"startup_seconds", TYPE_NONNEGATIVE, 0, {0}},
    {"first_run_seconds", TYPE_NONNEGATIVE, 0, {0}},
    {"busy_seconds", TYPE_NONNEGATIVE, 0, {0}},
    {"jit", TYPE_OBJECT, 0, {0}},
    {"wrapper", TYPE_TEXT, 0, {0}},
    {"source", TYPE_OBJECT, 0, {0}},
    {"invocation", TYPE_OBJECT, 0, {0}},
    {"env", TYPE_OBJECT, 0, {0}},
    {"labels", TYPE_OBJECT, 0, {0}},
    {"runtime_env", TYPE_OBJECT, 0, {0}},
    {"disturbed", TYPE_TEXT, 0, {0}},
    {"lost_cpu_share", TYPE_NONNEGATIVE, 0, {0}},
    {"interrupted", TYPE_BOOLEAN, 0, {0}},
    {"check", TYPE_OBJECT, 0, {0}},
    {"techniques", TYPE_TEXT, 0, {0}},
};

static const Rule retraction_rules[] = {
    {"action", TYPE_CHOICE, ALL, {"retract", "restore"}},
    {"sequence", TYPE_ORDINAL, ALL, {0}},
};

static const char *const rate_units[] = {
    "GB/s", "MB/s", "GFLOP/s", "Git/s", "GLUP/s", "Ginteractions/s", "Mcells/s", NULL,
};
static const char *const time_units[] = {"s", "ms", "us", "ns", NULL};

static bool is_within(const json_t *value, double least, double most)
{
    return json_is_number(value) && json_number_value(value) >= least &&
           json_number_value(value) <= most;
}

static bool are_samples(const json_t *value)
{
    size_t index;
    json_t *sample;
    json_array_foreach (value, index, sample) {
        if (!is_within(sample, 0, G_MAXDOUBLE))
            return false;
    }
    return json_is_array(value);
}

static bool has_type(const Rule *rule, const json_t *value)
{
    const char *text = json_string_value(value);
    int64_t time;
    switch (rule->type) {
    case TYPE_TEXT:
        return text;
    case TYPE_CHOICE:
        return text && g_strv_contains(rule->choices, text);
    case TYPE_UUID:
        return text && g_uuid_string_is_valid(text);
    case TYPE_TIME:
        return time_from_text(text, &time);
    case TYPE_WHOLE:
        return value_is_whole(value) && value_whole(value) >= 0;
    case TYPE_ORDINAL:
        return value_is_whole(value) && is_within(value, 1, G_MAXINT32);
    case TYPE_NONNEGATIVE:
        return is_within(value, 0, G_MAXDOUBLE);
    case TYPE_FIGURE:
        return is_within(value, 1e-30, 1e30);
    case TYPE_SAMPLES:
        return are_samples(value);
    case TYPE_BOOLEAN:
        return json_is_boolean(value);
    case TYPE_OBJECT:
        return json_is_object(value);
    }
    return false;
}

static bool check_type(const Rule *rule, const json_t *value, GError **error)
{
    if (has_type(rule, value))
        return true;
    if (rule->type != TYPE_CHOICE)
        return dataset_fail(error, DATASET_INVALID, "%s: must be %s", rule->name,
                            expectations[rule->type]);
    g_autofree char *choices = g_strjoinv(", ", (char **)rule->choices);
    return dataset_fail(error, DATASET_INVALID, "%s: must be one of %s", rule->name, choices);
}

static bool check_rules(const json_t *record, const Rule *rules, size_t count, unsigned kind,
                        GError **error)
{
    for (const Rule *rule = rules; rule < rules + count; rule++) {
        const json_t *value = value_at(record, rule->name);
        if (value && !check_type(rule, value, error))
            return false;
        bool empty = !value || (json_is_string(value) && !json_string_length(value));
        if (empty && (rule->needed_by & kind))
            return dataset_fail(error, DATASET_INVALID, "%s: is missing", rule->name);
    }
    return true;
}

static bool check_limits(const json_t *value, int depth, GError **error)
{
    if (json_string_length(value) > RECORD_MAX_TEXT_BYTES)
        return dataset_fail(error, DATASET_TOO_LARGE, "is longer than %d bytes",
                            RECORD_MAX_TEXT_BYTES);
    if (depth >= RECORD_MAX_DEPTH && (json_is_object(value) || json_is_array(value)))
        return dataset_fail(error, DATASET_TOO_LARGE, "nests deeper than %d levels",
                            RECORD_MAX_DEPTH);
    if (json_object_size(value) > RECORD_MAX_MEMBERS)
        return dataset_fail(error, DATASET_TOO_LARGE, "has more than %d fields",
                            RECORD_MAX_MEMBERS);
    const char *key;
    size_t index;
    json_t *part;
    json_array_foreach (value, index, part) {
        if (!check_limits(part, depth + 1, error))
            return false;
    }
    json_object_foreach ((json_t *)value, key, part) {
        if (strlen(key) > RECORD_MAX_KEY_BYTES)
            return dataset_fail(error, DATASET_TOO_LARGE, "has a name longer than %d bytes",
                                RECORD_MAX_KEY_BYTES);
        if (!check_limits(part, depth + 1, error)) {
            g_prefix_error(error, "%s: ", key);
            return false;
        }
    }
    return true;
}

static int unit_direction(const char *unit)
{
    return unit ? g_strv_contains(rate_units, unit) - g_strv_contains(time_units, unit) : 0;
}

int record_direction(const json_t *record)
{
    const char *better = value_string(record, "better");
    if (better)
        return g_str_equal(better, "higher") ? 1 : -1;
    return unit_direction(value_string(record, "unit"));
}

static bool check_figure(const json_t *record, unsigned kind, GError **error)
{
    if (kind != MEASURED)
        return !value_at(record, "value") ||
               dataset_fail(error, DATASET_INVALID, "value: must be null unless status is ok");
    const char *unit = value_string(record, "unit");
    if (!record_direction(record))
        return dataset_fail(error, DATASET_INVALID,
                            "unit: \"%.40s\" is not known; add \"better\": \"higher\" or \"lower\"",
                            unit);
    if (record_direction(record) == -unit_direction(unit))
        return dataset_fail(error, DATASET_INVALID, "better: contradicts the unit %s", unit);
    return true;
}

bool record_is_retraction(const json_t *record)
{
    return value_at(record, "action") && !value_at(record, "status");
}

static unsigned kind_of(const json_t *record)
{
    if (record_is_retraction(record))
        return g_strcmp0(value_string(record, "action"), "retract") ? RESTORE : RETRACT;
    return g_strcmp0(value_string(record, "status"), "ok") ? UNMEASURED : MEASURED;
}

bool record_check(const json_t *record, GError **error)
{
    if (!json_is_object(record))
        return dataset_fail(
            error, DATASET_INVALID,
            "a record is a JSON object, one to a line; `jq -c '.[]'` splits a list");
    double schema = json_number_value(json_object_get(record, "schema"));
    if (schema > RECORD_SCHEMA)
        return dataset_fail(error, DATASET_INVALID, "schema: %g is newer than this offbench's, %d",
                            schema, RECORD_SCHEMA);
    unsigned kind = kind_of(record);
    return check_limits(record, 0, error) &&
           (kind & RECORDS ||
            check_rules(record, retraction_rules, G_N_ELEMENTS(retraction_rules), kind, error)) &&
           check_rules(record, record_rules, G_N_ELEMENTS(record_rules), kind, error) &&
           check_figure(record, kind, error);
}

bool is_utf16(const char *text, size_t length)
{
    return length >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
}

json_t *record_parse(const char *text, size_t length, GError **error)
{
    if (length > RECORD_MAX_BYTES) {
        dataset_fail(error, DATASET_TOO_LARGE, "a record is longer than %d bytes",
                     RECORD_MAX_BYTES);
        return NULL;
    }
    if (is_utf16(text, length)) {
        dataset_fail(error, DATASET_INVALID, "the text is UTF-16; save it as UTF-8");
        return NULL;
    }
    json_error_t syntax;
    g_autoptr(json_t) record = json_loadb(text, length, JSON_REJECT_DUPLICATES, &syntax);
    if (record)
        return record_check(record, error) ? g_steal_pointer(&record) : NULL;
    if (json_error_code(&syntax) == json_error_premature_end_of_input)
        dataset_fail(error, DATASET_INVALID, "the record is cut short, or is not on one line");
    else
        dataset_fail(error, DATASET_INVALID, "not valid JSON at column %d: %s", syntax.column,
                     syntax.text);
    return NULL;
}

const char *record_field_at(size_t index)
{
    return index < G_N_ELEMENTS(record_rules) ? record_rules[index].name : NULL;
}

static const Rule *rule_for(const char *path)
{
    size_t length = strcspn(path, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(record_rules); i++) {
        const Rule *rule = &record_rules[i];
        if (strlen(rule->name) == length && !strncmp(rule->name, path, length))
            return !path[length] || rule->type == TYPE_OBJECT ? rule : NULL;
    }
    return NULL;
}

char *record_field_text(const char *path, const char *typed, GError **error)
{
    const Rule *rule = rule_for(path);
    if (!rule) {
        dataset_fail(error, DATASET_INVALID, "%.60s: is not a field of records, nor an option here",
                     path);
        return NULL;
    }
    if (!*typed || rule->type == TYPE_OBJECT)
        return g_strdup(typed);
    g_autoptr(json_t) value =
        rule->type >= TYPE_WHOLE ? json_loads(typed, JSON_DECODE_ANY, NULL) : json_string(typed);
    if (!check_type(rule, value, error))
        return NULL;
    if (rule->type == TYPE_UUID)
        return g_ascii_strdown(typed, -1);
    GString *text = g_string_new(NULL);
    value_append_text(text, value);
    return g_string_free(text, FALSE);
}
