#include "bench/cli/settings.h"

#include "bench/cli/number.h"
#include "bench/cli/runtime_env.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_FIELD = 64, MOST_KEYS = 64, WEEK = 7 * 24 * 3600 };

static const Setting table[] = {
    {"model", SETTING_NAME, SETTING_PLACE, .placeholder = "M,...",
     .help = "Programming models (all that can run)"},
    {"compiler", SETTING_NAME, SETTING_PLACE, .placeholder = "C,...",
     .help = "Compilers of the workers (all)"},
    {"target", SETTING_NAME, SETTING_PLACE, .choices = "cpu|nvidia|amd",
     .placeholder = "cpu|nvidia|amd", .help = "Where to run (a GPU if there is one)"},
    {"device", SETTING_WHOLE, SETTING_PLACE, .most = 1023, .placeholder = "I,...",
     .help = "Devices, as `list devices` numbers them (0)"},
    {"kernel", SETTING_NAME, SETTING_WORK, .placeholder = "K,...", .help = "Kernels (all)"},
    {"variant", SETTING_NAME, SETTING_WORK, .placeholder = "plain|tuned",
     .help = "Variants (both)"},
    {"precision", SETTING_NAME, SETTING_WORK, .placeholder = "f32|f64",
     .help = "Precisions (the benchmark's first)"},
    {"size", SETTING_WHOLE, SETTING_WORK, .least = 1, .most = INT64_MAX, .placeholder = "N,...",
     .help = "Sizes, such as 2^25, 2e9 or 1_000_000"},
    {"ranks", SETTING_WHOLE, SETTING_WORK, .least = 1, .most = 1 << 20, .placeholder = "N,...",
     .help = "MPI ranks (the fewest possible)"},
    {"set", SETTING_PARAMETER, SETTING_WORK, .placeholder = "KEY=VALUE,...",
     .help = "A parameter from `list benchmarks`"},
    {"env", SETTING_VARIABLE, SETTING_ENVIRONMENT, .placeholder = "NAME=VALUE,...",
     .help = "A runtime's variable, such as OMP_WAIT_POLICY"},
    {"rounds", SETTING_WHOLE, SETTING_RUN, .least = 1, .most = 1000, .placeholder = "N",
     .help = "A fixed number of rounds (" G_STRINGIFY(
         DEFAULT_ROUNDS) ", and more while an interval is wide)"},
    {"max-rounds", SETTING_WHOLE, SETTING_RUN, .least = DEFAULT_ROUNDS, .most = 1000,
     .placeholder = "N",
     .help = "Cap on rounds, unless their number is fixed (" G_STRINGIFY(DEFAULT_MAX_ROUNDS) ")"},
    {"seed", SETTING_WHOLE, SETTING_RUN, .most = UINT32_MAX, .placeholder = "N",
     .help = "Seed of the models' order (random)"},
    {"seconds", SETTING_SECONDS, SETTING_SAMPLING, .most = WEEK, .placeholder = "S",
     .help = "Cap on the sampling of each kernel (" G_STRINGIFY(DEFAULT_SECONDS) ")"},
    {"repetitions", SETTING_WHOLE, SETTING_SAMPLING, .least = 1, .most = 1000, .placeholder = "N",
     .help = "A fixed number of samples instead"},
    {"energy", SETTING_SECONDS, SETTING_SAMPLING, .most = WEEK, .placeholder = "S",
     .help =
         "Window for each kernel's energy; 0 for none (" G_STRINGIFY(DEFAULT_ENERGY_SECONDS) ")",
     .takes_zero = true},
    {"timeout", SETTING_SECONDS, SETTING_SAMPLING, .most = WEEK, .placeholder = "S",
     .help = "Time limit of each worker (" G_STRINGIFY(SPARE_SECONDS) " beyond its sampling)"},
    {"label", SETTING_LABEL, SETTING_RUN, .placeholder = "KEY=VALUE",
     .help = "A tag for every record"},
};

Value *value_new(const char *text, const char *origin)
{
    Value *value = g_new0(Value, 1);
    value->text = g_strstrip(g_ascii_strdown(text, -1));
    value->origin = g_strdup(origin);
    return value;
}

void value_free(void *value)
{
    g_free(((Value *)value)->text);
    g_free(((Value *)value)->origin);
    g_free(value);
}

bool setting_takes_list(const Setting *setting)
{
    return setting->role == SETTING_PLACE || setting->role == SETTING_WORK ||
           setting->role == SETTING_ENVIRONMENT;
}

static bool is_verbatim(const Setting *setting)
{
    return setting->type == SETTING_LABEL || setting->type == SETTING_VARIABLE;
}

bool setting_is_keyed(const Setting *setting)
{
    return setting->type == SETTING_PARAMETER || is_verbatim(setting);
}

const Setting *setting_find(const char *key)
{
    for (const Setting *setting = table; setting < table + G_N_ELEMENTS(table); setting++) {
        size_t length = strlen(setting->name);
        if (strncmp(key, setting->name, length) == 0 &&
            (!key[length] || (key[length] == '.' && setting_is_keyed(setting))))
            return setting;
    }
    return NULL;
}

char *setting_names(void)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        cli_add_name(names, table[i].name);
    return cli_join(names);
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

Settings *settings_new(void)
{
    return g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
}

static bool check_whole(const Setting *setting, Value *value, GError **error)
{
    if (!number_parse_whole(value->text, &value->whole))
        return cli_fail(error, CLI_USAGE,
                        "'%s' is not a whole number below 2^63; write 1000, 1_000_000, 2e9 or 2^25",
                        value->text);
    if (value->whole < setting->least || value->whole > setting->most)
        return cli_fail(error, CLI_USAGE, "%s is not from %" PRId64 " to %" PRId64, value->text,
                        setting->least, setting->most);
    return true;
}

static bool check_value(const Setting *setting, Value *value, GError **error)
{
    if (!*value->text)
        return cli_fail(error, CLI_USAGE, "a value is missing");
    if (setting->type == SETTING_WHOLE)
        return check_whole(setting, value, error);
    if (setting->type == SETTING_SECONDS &&
        (!number_parse_real(value->text, &value->seconds) || value->seconds < 0 ||
         (value->seconds == 0 && !setting->takes_zero) || value->seconds > (double)setting->most))
        return cli_fail(error, CLI_USAGE,
                        "'%s' is not a number of seconds %s 0 and up to %" PRId64
                        ", such as 30 or 0.5",
                        value->text, setting->takes_zero ? "from" : "above", setting->most);
    g_auto(GStrv) choices = setting->choices ? g_strsplit(setting->choices, "|", -1) : NULL;
    if (choices && !g_strv_contains((const char *const *)choices, value->text))
        return cli_fail(error, CLI_USAGE, "'%s' is not one of %s", value->text, setting->choices);
    return true;
}

static bool add_value(GPtrArray *values, const Setting *setting, const char *text,
                      const char *origin, GError **error)
{
    if (values->len == SETTINGS_MOST_VALUES)
        return cli_fail(error, CLI_USAGE, "more than %d values", SETTINGS_MOST_VALUES);
    if (strlen(text) > SETTINGS_MAX_VALUE_BYTES || !g_utf8_validate(text, -1, NULL))
        return cli_fail(error, CLI_USAGE, "a value must be UTF-8 of at most %d bytes",
                        SETTINGS_MAX_VALUE_BYTES);
    Value *value = value_new(text, origin);
    g_ptr_array_add(values, value);
    if (!is_verbatim(setting))
        return check_value(setting, value, error);
    g_free(value->text);
    value->text = g_strdup(text);
    if (setting->type == SETTING_VARIABLE)
        g_strstrip(value->text);
    return true;
}

static char *make_key(const Setting *setting, const char *field)
{
    if (!field)
        return g_strdup(setting->name);
    g_autofree char *name = is_verbatim(setting) ? g_strdup(field) : g_ascii_strdown(field, -1);
    return g_strconcat(setting->name, ".", g_strstrip(name), NULL);
}

static bool add_values(Settings *settings, const Setting *setting, const char *field,
                       const char *text, const char *origin, GError **error)
{
    if (setting_is_keyed(setting) && (!field || !*field || strlen(field) > LONGEST_FIELD ||
                                      strchr(field, '=') || !g_utf8_validate(field, -1, NULL)))
        return cli_fail(error, CLI_USAGE, "expected KEY=VALUE, with a key of at most %d bytes",
                        LONGEST_FIELD);
    bool is_variable = setting->type == SETTING_VARIABLE;
    if (is_variable && !runtime_env_is_recorded(field))
        return cli_fail(error, CLI_USAGE,
                        "'%s' is not a runtime variable that records hold, such as "
                        "OMP_WAIT_POLICY or HSA_XNACK; set others in the shell",
                        field);
    g_autofree char *key = make_key(setting, field);
    GPtrArray *values = settings_values(settings, key);
    if (!values || !setting_takes_list(setting)) {
        values = g_ptr_array_new_with_free_func(value_free);
        g_tree_replace(settings, g_steal_pointer(&key), values);
    }
    if (g_tree_nnodes(settings) > MOST_KEYS)
        return cli_fail(error, CLI_USAGE, "more than %d settings", MOST_KEYS);
    if (!setting_takes_list(setting) || !*text || (is_variable && runtime_env_allows_comma(field)))
        return add_value(values, setting, text, origin, error);
    if (strcmp(setting->name, "size") == 0 &&
        g_regex_match_simple("^\\d{1,3}(,\\d{3}){2,}$", text, G_REGEX_RAW, 0))
        cli_say_once("%s: warning: %s is a list; for one size, leave out the commas", origin, text);
    g_auto(GStrv) parts = g_strsplit(text, ",", SETTINGS_MOST_VALUES + 1);
    for (char **part = parts; *part; part++)
        if (!add_value(values, setting, *part, origin, error))
            return false;
    return true;
}

bool settings_add(Settings *settings, const Setting *setting, const char *field, const char *text,
                  const char *origin, GError **error)
{
    if (add_values(settings, setting, field, text, origin, error))
        return true;
    g_prefix_error(error, "%s: ", origin);
    return false;
}

void settings_override(Settings *settings, Settings *upper)
{
    SETTINGS_FOREACH (node, upper)
        g_tree_replace(settings, g_strdup(g_tree_node_key(node)),
                       g_ptr_array_ref(g_tree_node_value(node)));
}

GPtrArray *settings_values(Settings *settings, const char *key)
{
    return g_tree_lookup(settings, key);
}

const Value *settings_value(Settings *settings, const char *key)
{
    GPtrArray *values = settings_values(settings, key);
    return values ? values->pdata[0] : NULL;
}

int64_t settings_whole(Settings *settings, const char *key, int64_t fallback)
{
    const Value *value = settings_value(settings, key);
    return value ? value->whole : fallback;
}

double settings_seconds(Settings *settings, const char *key, double fallback)
{
    const Value *value = settings_value(settings, key);
    return value ? value->seconds : fallback;
}

gboolean settings_take_option(const char *option, const char *text, void *settings, GError **error)
{
    const Setting *setting = setting_find(option + strlen("--"));
    const char *equals = setting_is_keyed(setting) ? strchr(text, '=') : NULL;
    if (!equals)
        return settings_add(settings, setting, NULL, text, option, error);
    g_autofree char *field = g_strndup(text, equals - text);
    g_autofree char *origin = g_strconcat(option, " ", field, NULL);
    return settings_add(settings, setting, field, equals + 1, origin, error);
}

GOptionGroup *settings_options(Settings *settings)
{
    GOptionEntry entries[G_N_ELEMENTS(table) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        entries[i] = (GOptionEntry){.long_name = table[i].name,
                                    .flags = G_OPTION_FLAG_FILENAME,
                                    .arg = G_OPTION_ARG_CALLBACK,
                                    .arg_data = settings_take_option,
                                    .description = table[i].help,
                                    .arg_description = table[i].placeholder};
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, settings, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}

void settings_to_arguments(Settings *settings, GStrvBuilder *arguments)
{
    SETTINGS_FOREACH (node, settings) {
        g_auto(GStrv) key = g_strsplit(g_tree_node_key(node), ".", 2);
        g_autofree char *name = g_strjoinv("=", key);
        g_autoptr(GString) option = g_string_new(NULL);
        // A variable's value may hold commas, so each value gets an option of its own.
        bool repeated = g_str_has_prefix(g_tree_node_key(node), SETTINGS_VARIABLE);
        GPtrArray *values = g_tree_node_value(node);
        for (guint i = 0; i < values->len; i++) {
            const char *text = ((Value *)values->pdata[i])->text;
            if (!i || repeated)
                g_string_printf(option, "--%s=%s", name, text);
            else
                g_string_append_printf(option, ",%s", text);
            if (repeated || i + 1 == values->len)
                g_strv_builder_add(arguments, option->str);
        }
    }
}
