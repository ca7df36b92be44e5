#include "dataset/series.h"

#include <math.h>
#include <string.h>

#include "dataset/redact.h"

static void derive_better(const json_t *record, GString *text)
{
    if (record_direction(record))
        g_string_append(text, record_direction(record) > 0 ? "higher" : "lower");
}

static void derive_family(const json_t *record, GString *text)
{
    const char *compiler = value_string(record, "compiler");
    if (compiler)
        g_string_append_len(text, compiler, (gssize)strcspn(compiler, " -0123456789"));
}

static void derive_run(const json_t *record, GString *text)
{
    for (const char *digit = value_string(record, "run"); *digit; digit++)
        g_string_append_c(text, g_ascii_tolower(*digit));
}

static void derive_lone_run(const json_t *record, GString *text)
{
    if (!json_string_length(json_object_get(record, "compiler")))
        derive_run(record, text);
}

static void derive_throttled(const json_t *record, GString *text)
{
    const json_t *timed = value_at(record, "env.throttled");
    const json_t *metered = value_at(record, "energy.throttled");
    if (json_is_boolean(timed) || json_is_boolean(metered))
        g_string_append(text, json_is_true(timed) || json_is_true(metered) ? "true" : "false");
}

/* Hypervisors give many CPU models one name, such as "AMD EPYC" or "Intel(R) Xeon(R) CPU
 * @ 2.20GHz". A worker appends the model's numbers, but imported and older records can have the
 * bare name. */
static bool is_generic_cpu_name(const char *name)
{
    bool has_model_number = g_ascii_isdigit(name[strcspn(name, "0123456789@")]);
    return !has_model_number && (g_str_has_prefix(name, "AMD EPYC") || strstr(name, "Xeon"));
}

static void derive_machine(const json_t *record, GString *text)
{
    const char *device = value_string(record, "device");
    if (!device || !is_generic_cpu_name(device))
        return;
    const char *host = record_place(record);
    if (*host)
        g_string_append_printf(text, "%08x", (uint32_t)digest_bytes(host, strlen(host)));
}

/* A worker states its thread count in `resources`, where `scaling` can vary it. For another
 * program, OMP_NUM_THREADS may be the only record of it. */
static void derive_runtime_env(const json_t *record, GString *text)
{
    g_autoptr(json_t) variables = json_copy(value_at(record, "runtime_env"));
    if (variables && (!value_at(record, "source") || value_at(record, "resources.threads")))
        json_object_del(variables, "OMP_NUM_THREADS");
    value_append_text(text, variables);
}

static void derive_validation(const json_t *record, GString *text)
{
    const char *method = json_string_value(value_at(record, "check.method"));
    if (method ? g_str_equal(method, "unknown")
               : value_at(record, "source") && !value_at(record, "source.command"))
        g_string_append(text, "unknown");
}

/* Rows are published, and failures that differ only in their host belong together. */
static void derive_reason(const json_t *record, GString *text)
{
    if (!value_string(record, "reason"))
        return;
    g_autoptr(GString) reason = g_string_new(value_string(record, "reason"));
    redact_own_hosts(reason, record);
    g_string_append(text, reason->str);
}

static void derive_nothing([[maybe_unused]] const json_t *record, [[maybe_unused]] GString *text)
{
}

static const struct {
    const char *name; /* a path, unless the field is derived */
    bool whole;
    void (*derive)(const json_t *record, GString *text);
} fields[FIELD_COUNT] = {
    [FIELD_DEVICE] = {.name = "device"},
    [FIELD_DEVICE_KIND] = {.name = "device_kind"},
    [FIELD_BENCHMARK] = {.name = "benchmark"},
    [FIELD_BENCHMARK_VERSION] = {.name = "benchmark_version", .whole = true},
    [FIELD_KERNEL] = {.name = "kernel"},
    [FIELD_VARIANT] = {.name = "variant"},
    [FIELD_PRECISION] = {.name = "precision"},
    [FIELD_SIZE] = {.name = "size", .whole = true},
    [FIELD_PARAMS] = {.name = "params"},
    [FIELD_RANKS] = {.name = "ranks", .whole = true},
    [FIELD_RESOURCES] = {.name = "resources"},
    [FIELD_MACHINE] = {.name = "machine", .derive = derive_machine},
    [FIELD_UNIT] = {.name = "unit"},
    [FIELD_BETTER] = {.name = "better", .derive = derive_better},
    [FIELD_MODEL] = {.name = "model"},
    [FIELD_BACKEND] = {.name = "backend"},
    [FIELD_COMPILER_FAMILY] = {.name = "compiler_family", .derive = derive_family},
    [FIELD_COMPILER] = {.name = "compiler"},
    [FIELD_FLAGS] = {.name = "flags"},
    [FIELD_KERNEL_REVISION] = {.name = "kernel_revision"},
    [FIELD_RUNTIME_ENV] = {.name = "runtime_env", .derive = derive_runtime_env},
    [FIELD_POWER_LIMIT] = {.name = "env.power_limit"},
    [FIELD_LONE_RUN] = {.name = "run", .derive = derive_lone_run},
    [FIELD_DRIVER] = {.name = "env.driver"},
    [FIELD_SITE] = {.name = "env.site"},
    [FIELD_IMAGE] = {.name = "env.image"},
    [FIELD_RUNTIME] = {.name = "env.runtime"},
    [FIELD_ALGORITHM] = {.name = "algorithm"},
    [FIELD_TECHNIQUES] = {.name = "techniques"},
    [FIELD_FP_POLICY] = {.name = "fp_policy"},
    [FIELD_VALIDATION] = {.name = "validation", .derive = derive_validation},
    [FIELD_THREADS] = {.name = "resources.threads"},
    [FIELD_DEVICES] = {.name = "resources.devices"},
    [FIELD_RANKS_PER_DEVICE] = {.name = "resources.ranks_per_device"},
    [FIELD_SOCKETS] = {.name = "env.sockets"},
    [FIELD_ITEMS] = {.name = "work.items"},
    [FIELD_BYTES] = {.name = "work.bytes"},
    [FIELD_FLOPS] = {.name = "work.flops"},
    [FIELD_ENERGY_METHOD] = {.name = "energy.method"},
    [FIELD_ENERGY_REASON] = {.name = "energy.reason"},
    [FIELD_THROTTLED] = {.name = "throttled", .derive = derive_throttled},
    [FIELD_THROTTLED_WHILE_TIMED] = {.name = "env.throttled"},
    [FIELD_STATUS] = {.name = "status"},
    [FIELD_INTERRUPTED] = {.name = "interrupted"},
    [FIELD_REASON] = {.name = "reason", .derive = derive_reason},
    [FIELD_WRAPPER] = {.name = "wrapper"},
    [FIELD_SPLIT] = {.name = "split", .derive = derive_nothing},
};

/* The objects whose members are terms too. */
static const struct {
    const char *name;
    Scope scope;
} objects[] = {
    {"params", SCOPE_SERIES}, {"resources", SCOPE_SERIES}, {"runtime_env", SCOPE_SERIES},
    {"env", SCOPE_CONTEXT},   {"labels", SCOPE_CONTEXT},
};

const char *field_name(Field field)
{
    const char *dot = strchr(fields[field].name, '.');
    return dot ? dot + 1 : fields[field].name;
}

const char *field_path(Field field)
{
    return fields[field].derive ? NULL : fields[field].name;
}

bool field_is_whole(Field field)
{
    return fields[field].whole;
}

static bool is_field(const char *path)
{
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (*fields[field].name == *path && !g_strcmp0(field_path(field), path))
            return true;
    }
    return false;
}

Scope term_scope(const char *path, const char *text)
{
    if (is_field(path))
        return SCOPE_SERIES;
    if (g_str_equal(path, "run") || g_str_equal(path, "device_uuid"))
        return SCOPE_CONTEXT;
    /* An absent member leaves no term, and a nested one has none of its own. */
    for (size_t i = 0; *text && i < G_N_ELEMENTS(objects); i++) {
        if (g_str_has_prefix(path, objects[i].name) &&
            strrchr(path, '.') == path + strlen(objects[i].name))
            return objects[i].scope;
    }
    return SCOPE_RECORD;
}

bool term_next(const char *terms, size_t length, Term *term)
{
    term->key = term->value ? term->value + strlen(term->value) + 1 : terms;
    if (term->key >= terms + length)
        return false;
    term->value = term->key + strlen(term->key) + 1;
    return true;
}

static void end_text(GString *terms)
{
    g_string_append_c(terms, '\0');
}

static void append_term(GString *terms, const char *key, const json_t *value)
{
    g_string_append(terms, key);
    end_text(terms);
    value_append_text(terms, value);
    end_text(terms);
}

static void append_members(const json_t *record, Scope scope, GString *terms)
{
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
        json_t *object = objects[i].scope == scope ? value_at(record, objects[i].name) : NULL;
        const char *key;
        json_t *member;
        json_object_foreach (object, key, member) {
            char path[RECORD_MAX_KEY_BYTES + 16];
            g_stpcpy(g_stpcpy(g_stpcpy(path, objects[i].name), "."), key);
            if (!json_is_null(member) && !is_field(path))
                append_term(terms, path, member);
        }
    }
}

/* The fields come first, in order. A derived one has no key, since no filter asks for it. */
GBytes *series_terms(const json_t *record)
{
    GString *terms = g_string_sized_new(1000);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (fields[field].derive) {
            end_text(terms);
            fields[field].derive(record, terms);
            end_text(terms);
        } else {
            append_term(terms, fields[field].name, value_at(record, fields[field].name));
        }
    }
    append_members(record, SCOPE_SERIES, terms);
    return g_string_free_to_bytes(terms);
}

GBytes *context_terms(const json_t *record)
{
    GString *terms = g_string_sized_new(250);
    g_string_append(terms, "run");
    end_text(terms);
    derive_run(record, terms);
    end_text(terms);
    append_term(terms, "device_uuid", value_at(record, "device_uuid"));
    append_members(record, SCOPE_CONTEXT, terms);
    return g_string_free_to_bytes(terms);
}

/* g_bytes_hash takes a byte at a time. */
static guint hash_terms(gconstpointer terms)
{
    size_t length;
    const void *bytes = g_bytes_get_data((GBytes *)terms, &length);
    return (guint)digest_bytes(bytes, length);
}

GHashTable *terms_table_new(void)
{
    return g_hash_table_new_full(hash_terms, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static float amount_at(const json_t *record, const char *path)
{
    const json_t *amount = value_at(record, path);
    bool known = json_is_number(amount) && json_number_value(amount) >= 0;
    return known ? (float)MIN(json_number_value(amount), G_MAXFLOAT) : NAN;
}

const char *record_place(const json_t *record)
{
    static const char *const paths[] = {"device_uuid", "env.node", "env.host"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *place = json_string_value(value_at(record, paths[i]));
        if (place && *place)
            return place;
    }
    return "";
}

Point point_of(const json_t *record)
{
    const char *place = record_place(record);
    Point point = {
        .value = json_number_value(json_object_get(record, "value")),
        .round = (uint32_t)value_whole(json_object_get(record, "round")),
        .disturbed = json_string_length(json_object_get(record, "disturbed")) ||
                     json_is_true(value_at(record, "env.cpu_throttled")),
        .device = (uint32_t)digest_bytes(place, strlen(place)),
        .compute = amount_at(record, "phases.compute"),
        .communication = amount_at(record, "phases.communication"),
        .reduction = amount_at(record, "phases.reduction"),
        .jit = amount_at(record, "jit.cold_seconds"),
        .joules = amount_at(record, "energy.joules"),
        .watts = amount_at(record, "energy.watts"),
    };
    uuid_from_text(value_string(record, "run"), &point.run);
    time_from_text(value_string(record, "time"), &point.time);
    return point;
}

Series *series_new(GBytes *bytes, GStringChunk *texts)
{
    size_t length;
    const char *terms = g_bytes_get_data(bytes, &length);
    Series *series = g_new0(Series, 1);
    Term term = {0};
    for (Field field = 0; field < FIELD_COUNT && term_next(terms, length, &term); field++)
        series->field[field] = *term.value ? g_string_chunk_insert_const(texts, term.value) : NULL;
    return series;
}

void series_free(Series *series)
{
    g_clear_pointer(&series->points, g_array_unref);
    g_clear_pointer(&series->split_texts, g_ptr_array_unref);
    g_free(series);
}

int series_order(const Series *a, const Series *b, FieldSet set)
{
    for (set &= FIELD(COUNT) - 1; set; set &= set - 1) {
        Field field = (Field)__builtin_ctzll(set);
        const char *x = a->field[field], *y = b->field[field];
        if (x != y)
            return x && y ? strverscmp(x, y) : x ? 1 : -1;
    }
    return 0;
}

bool series_is(const Series *series, Field field, const char *text)
{
    return !g_strcmp0(series->field[field], text);
}

double series_number(const Series *series, Field field, double otherwise)
{
    double number = series->field[field] ? g_ascii_strtod(series->field[field], NULL) : 0;
    return number > 0 && isfinite(number) ? number : otherwise;
}

int series_direction(const Series *series)
{
    return series_is(series, FIELD_BETTER, "lower") ? -1 : 1;
}
