#include "bench/cli/definition.h"

#include "bench/cli/fields.h"
#include "bench/cli/number.h"
#include "dataset/record.h"

#include <string.h>

enum { MAX_MEMBERS = 64, MAX_TEXT_BYTES = 2048 };

#define NAME_FORM "^[a-z][a-z0-9_-]{0,63}\\z"

typedef struct Key Key;

// Returns the checked value, or null.
typedef json_t *(*ValueReader)(const Pair *pair, const Key *key, GError **error);

struct Key {
    const char *name;
    ValueReader read;
    bool required;
    const char *choices; // "a|b"
    const Key *inner;    // the keys of a mapping, or what each member of a collection is
    bool (*check)(json_t *value, GError **error);
};

typedef struct {
    const Key *key;
    json_t *value;
} Filling;

static json_t *refuse(const Pair *pair, const char *problem, const char *detail, GError **error)
{
    cli_fail(error, CLI_USAGE, "%s: %s%s", pair->origin, problem, detail);
    return NULL;
}

static json_t *read_value(const Pair *pair, const Key *key, GError **error)
{
    g_autoptr(json_t) value = key->read(pair, key, error);
    if (!value || !key->check || key->check(value, error))
        return g_steal_pointer(&value);
    g_prefix_error(error, "%s: ", pair->origin);
    return NULL;
}

static json_t *read_word(const Pair *pair, G_GNUC_UNUSED const Key *key, GError **error)
{
    const char *text = pair_scalar(pair, error);
    if (text && strlen(text) > MAX_TEXT_BYTES)
        return refuse(pair, "is longer than 2 KiB", "", error);
    return json_string(text);
}

static json_t *read_text(const Pair *pair, const Key *key, GError **error)
{
    g_autoptr(json_t) text = read_word(pair, key, error);
    return text && !json_string_length(text) ? refuse(pair, "a value is missing", "", error)
                                             : json_incref(text);
}

static bool check_name(const Pair *pair, const char *name, GError **error)
{
    return g_regex_match_simple(NAME_FORM, name, 0, 0) ||
           refuse(pair, "a name is a letter, then up to 63 letters, digits, _ or -", "", error);
}

static json_t *read_name(const Pair *pair, const Key *key, GError **error)
{
    const char *text = pair_scalar(pair, error);
    if (!text)
        return NULL;
    g_autofree char *name = g_ascii_strdown(text, -1);
    g_auto(GStrv) choices = key->choices ? g_strsplit(key->choices, "|", -1) : NULL;
    if (choices && !g_strv_contains((const char *const *)choices, name))
        return refuse(pair, "expected one of ", key->choices, error);
    return check_name(pair, name, error) ? json_string(name) : NULL;
}

static json_t *read_size(const Pair *pair, G_GNUC_UNUSED const Key *key, GError **error)
{
    const char *text = pair_scalar(pair, error);
    int64_t size;
    if (text && number_parse_whole(text, &size) && size > 0)
        return json_integer(size);
    return text ? refuse(pair, "expected one size, such as 1000, 2e9 or 2^25", "", error) : NULL;
}

static json_t *read_factor(const Pair *pair, G_GNUC_UNUSED const Key *key, GError **error)
{
    const char *text = pair_scalar(pair, error);
    double factor;
    if (text && number_parse_real(text, &factor) && factor > 0)
        return json_real(factor);
    return text ? refuse(pair, "expected a number above 0", "", error) : NULL;
}

// Takes over `member`, which is null after an error.
static bool add_member(const Pair *pair, json_t *collection, json_t *member, GError **error)
{
    if (!member)
        return false;
    if (json_is_array(collection))
        json_array_append_new(collection, member);
    else
        json_object_set_new(collection, pair->key, member);
    return json_array_size(collection) + json_object_size(collection) <= MAX_MEMBERS ||
           cli_fail(error, CLI_USAGE, "%s: more than %d of these", pair->origin, MAX_MEMBERS);
}

static bool take_member(const Pair *pair, void *data, GError **error)
{
    const Filling *filling = data;
    return (json_is_array(filling->value) || check_name(pair, pair->key, error)) &&
           add_member(pair, filling->value, read_value(pair, filling->key, error), error);
}

static json_t *read_list(const Pair *pair, const Key *key, GError **error)
{
    g_autoptr(json_t) list = json_array();
    return pair_read_list(pair, take_member, &(Filling){key->inner, list}, error)
               ? json_incref(list)
               : NULL;
}

// A mapping whose keys are the user's own names.
static json_t *read_named(const Pair *pair, const Key *key, GError **error)
{
    g_autoptr(json_t) members = json_object();
    if (!pair_read_mapping(pair, take_member, &(Filling){key->inner, members}, error))
        return NULL;
    return json_object_size(members) ? json_incref(members) : refuse(pair, "is empty", "", error);
}

static bool take_field(const Pair *pair, void *data, GError **error)
{
    const Filling *filling = data;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Key *key = filling->key; key->name; key++) {
        if (strcmp(key->name, pair->key) == 0)
            return add_member(pair, filling->value, read_value(pair, key, error), error);
        cli_add_name(names, key->name);
    }
    g_autofree char *known = cli_join(names);
    return refuse(pair, "unknown key; the keys here are ", known, error);
}

static json_t *read_fields(const Pair *pair, const Key *key, GError **error)
{
    g_autoptr(json_t) fields = json_object();
    if (!pair_read_mapping(pair, take_field, &(Filling){key->inner, fields}, error))
        return NULL;
    for (const Key *field = key->inner; field->name; field++)
        if (field->required && !json_object_get(fields, field->name))
            return refuse(pair, "needs the key ", field->name, error);
    return json_incref(fields);
}

static json_t *read_command(const Pair *pair, const Key *key, GError **error)
{
    return pair_has_list(pair)
               ? read_list(pair, key, error)
               : refuse(pair, "expected [PROGRAM, ARGUMENT, ...]; no shell runs it", "", error);
}

// Returns it as a worker would describe it, but for its name.
static json_t *read_parameter(const Pair *pair, const Key *key, GError **error)
{
    if (g_strv_contains((const char *[]){"size", "device", "ranks", "statistic", NULL}, pair->key))
        return refuse(pair, "that name is taken", "", error);
    if (pair_has_list(pair)) {
        json_t *choices = read_list(pair, key, error);
        return json_pack("{sO so}", "default", json_array_get(choices, 0), "choices", choices);
    }
    const char *text = pair_scalar(pair, error);
    double number;
    if (text && number_parse_real(text, &number))
        return json_pack("{sf ss}", "default", number, "type", "number");
    return text ? refuse(pair, "expected a number, or a list of choices", "", error) : NULL;
}

static json_t *read_definition(const Pair *pair, const Key *key, GError **error)
{
    json_t *definition = read_fields(pair, key, error);
    field_set_text(definition, "origin", pair->origin);
    return definition;
}

GRegex *definition_compile(const char *pattern, GError **error)
{
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, error);
}

static void replace_placeholder(GString *text, const char *name, const json_t *value,
                                bool is_pattern)
{
    g_autofree char *placeholder = g_strdup_printf("{%s}", name);
    g_autoptr(GString) literal = g_string_new(nullptr);
    value_append_text(literal, value);
    g_autofree char *escaped = g_regex_escape_string(literal->str, -1);
    g_string_replace(text, placeholder, is_pattern ? escaped : literal->str, 0);
}

char *definition_expand(const char *template, const json_t *request, bool is_pattern)
{
    GString *text = g_string_new(template);
    for (const char **name = (const char *[]){"size", "device", "ranks", nullptr}; *name; name++)
        replace_placeholder(text, *name, json_object_get(request, *name), is_pattern);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(request, "params"), name, value)
        replace_placeholder(text, name, value, is_pattern);
    return g_string_free(text, FALSE);
}

static bool check_verdict_pattern(json_t *pattern, GError **error)
{
    g_autoptr(GRegex) regex = definition_compile(json_string_value(pattern), error);
    return regex && (!g_regex_match(regex, "", 0, NULL) ||
                     cli_fail(error, CLI_USAGE, "matches an empty output, so it proves nothing"));
}

static bool check_figure_pattern(json_t *pattern, GError **error)
{
    g_autoptr(GRegex) regex = definition_compile(json_string_value(pattern), error);
    return regex && (g_regex_get_capture_count(regex) == 1 ||
                     cli_fail(error, CLI_USAGE,
                              "needs one (group), around the number; write any other as (?:...)"));
}

static bool check_figure(json_t *figure, GError **error)
{
    g_autoptr(json_t) unit = json_pack("{ss}", "unit", field_text(figure, "unit"));
    if (!record_direction(figure))
        return cli_fail(error, CLI_USAGE, "add 'better: higher' or 'better: lower' for this unit");
    return record_direction(figure) != -record_direction(unit) ||
           cli_fail(error, CLI_USAGE, "'better' contradicts the unit");
}

static bool has_placeholder(const char *template, const char *name)
{
    g_autofree char *placeholder = g_strdup_printf("{%s}", name);
    return strstr(template, placeholder);
}

static bool command_has_placeholder(const json_t *program, const char *name)
{
    FIELD_FOREACH (word, program, "command")
        if (has_placeholder(json_string_value(word), name))
            return true;
    return false;
}

static size_t count_figures_with_placeholder(const json_t *definition, const char *name)
{
    size_t count = 0;
    const char *kernel;
    json_t *figure;
    json_object_foreach (json_object_get(definition, "figures"), kernel, figure)
        count += has_placeholder(field_text(figure, "pattern"), name);
    return count;
}

// A record must not state a value that neither reached the program nor selected its figure.
static bool check_value_is_used(const json_t *definition, const json_t *program, const char *name,
                                GError **error)
{
    return command_has_placeholder(program, name) ||
           count_figures_with_placeholder(definition, name) ==
               json_object_size(json_object_get(definition, "figures")) ||
           cli_fail(error, CLI_USAGE,
                    "a record needs {%s} in every command, or in every figure's pattern", name);
}

static bool check_size(const json_t *definition, const json_t *program, GError **error)
{
    if (json_object_get(definition, "size"))
        return check_value_is_used(definition, program, "size", error);
    bool is_used = command_has_placeholder(program, "size") ||
                   count_figures_with_placeholder(definition, "size") ||
                   has_placeholder(field_text(definition, "success"), "size") ||
                   has_placeholder(field_text(definition, "failure"), "size");
    return !is_used || cli_fail(error, CLI_USAGE, "{size} needs the key 'size', for its default");
}

static bool check_definition(json_t *definition, GError **error)
{
    FIELD_FOREACH (program, definition, "programs") {
        if (!check_size(definition, program, error))
            return false;
        const char *name;
        json_t *parameter;
        json_object_foreach (json_object_get(definition, "parameters"), name, parameter)
            if (!check_value_is_used(definition, program, name, error))
                return false;
        json_object_set_new(program, "any_device",
                            json_boolean(command_has_placeholder(program, "device")));
    }
    return true;
}

static const Key figure_keys[] = {
    {"pattern", read_text, .required = true, .check = check_figure_pattern},
    {"unit", read_text, .required = true},
    {"scale", read_factor},
    {"match", read_name, .choices = "only|first|last"},
    {"better", read_name, .choices = "higher|lower"},
    {0},
};

static const Key program_keys[] = {
    {"command", read_command, .required = true, .inner = &(const Key){.read = read_word}},
    {"model", read_name, .required = true},
    {"target", read_name, .required = true, .choices = "cpu|nvidia|amd"},
    {"device", read_text},
    {"compiler", read_text},
    {"flags", read_text},
    {0},
};

static const Key definition_keys[] = {
    {"programs", read_list, .required = true,
     .inner = &(const Key){.read = read_fields, .inner = program_keys}},
    {"figures", read_named, .required = true,
     .inner = &(const Key){.read = read_fields, .inner = figure_keys, .check = check_figure}},
    {"success", read_text, .required = true, .check = check_verdict_pattern},
    {"failure", read_text, .check = check_verdict_pattern},
    {"check", read_name, .choices = "program|unknown"},
    {"decimal", read_name, .choices = "point|comma"},
    {"statistic", read_name},
    {"precision", read_name, .choices = "f32|f64"},
    {"size", read_size},
    {"parameters", read_named,
     .inner = &(const Key){.read = read_parameter, .inner = &(const Key){.read = read_text}}},
    {"mpi", read_name, .choices = "true|false"},
    {0},
};

json_t *definition_read_all(const Pair *pair, GError **error)
{
    static const Key definition = {
        .read = read_definition, .inner = definition_keys, .check = check_definition};
    return read_named(pair, &(Key){.inner = &definition}, error);
}
