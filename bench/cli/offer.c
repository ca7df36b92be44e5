#include "bench/cli/offer.h"

#include "bench/cli/fields.h"
#include "bench/cli/number.h"

#include <math.h>
#include <string.h>

json_t *offer_parameter(const json_t *benchmark, const char *name)
{
    FIELD_FOREACH (parameter, benchmark, "params")
        if (strcmp(field_text(parameter, "name"), name) == 0)
            return parameter;
    return NULL;
}

json_int_t offer_least_ranks(const json_t *benchmark)
{
    return MAX(field_whole(benchmark, "min_ranks"), 1);
}

bool offer_lacks(const json_t *benchmark, const char *key)
{
    if (strcmp(key, "size") == 0)
        return !field_whole(benchmark, "default_size");
    if (strcmp(key, "precision") == 0)
        return !json_array_size(json_object_get(benchmark, "precisions"));
    return strcmp(key, "variant") == 0 && !json_object_get(benchmark, "variants");
}

static const json_t *parameter_of(const json_t *benchmark, const char *key)
{
    return g_str_has_prefix(key, SETTINGS_PARAMETER)
               ? offer_parameter(benchmark, key + strlen(SETTINGS_PARAMETER))
               : NULL;
}

// Adds the names that `key` can take. Those of "kernel" are listed under "kernels", and so on.
static void add_names(GPtrArray *names, const json_t *benchmark, const char *key)
{
    const json_t *parameter = parameter_of(benchmark, key);
    g_autofree char *plural = g_strconcat(key, "s", NULL);
    FIELD_FOREACH (item, parameter ? parameter : benchmark, parameter ? "choices" : plural)
        cli_add_name(names,
                     json_is_string(item) ? json_string_value(item) : field_text(item, "name"));
}

// 1, 1.0 and 1e0 must fall in one group, so a whole number is always an integer.
static json_t *canonical_number(double number)
{
    return number == trunc(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

static double bound(const json_t *parameter, const char *which, double otherwise)
{
    const json_t *value = json_object_get(parameter, which);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

static json_t *admit_number(const json_t *parameter, const char *text)
{
    const char *type = field_text(parameter, "type");
    double number;
    int64_t whole;
    if (!*type || !number_parse_real(text, &number) ||
        number < bound(parameter, "min", -INFINITY) || number > bound(parameter, "max", INFINITY))
        return NULL;
    if (strcmp(type, "integer") != 0)
        return canonical_number(number);
    bool negative = *text == '-';
    return number_parse_whole(text + negative, &whole) ? json_integer(negative ? -whole : whole)
                                                       : NULL;
}

static bool admits_ranks(const json_t *benchmark, int64_t ranks)
{
    return ranks >= offer_least_ranks(benchmark) &&
           (double)ranks <= bound(benchmark, "max_ranks", INFINITY);
}

json_t *offer_admit(const json_t *benchmark, const char *key, const Value *value)
{
    if (offer_lacks(benchmark, key) ||
        (strcmp(key, "ranks") == 0 && !admits_ranks(benchmark, value->whole)))
        return NULL;
    if (setting_find(key)->type == SETTING_WHOLE)
        return json_integer(value->whole);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_names(names, benchmark, key);
    for (guint i = 0; i < names->len; i++)
        if (g_ascii_strcasecmp(names->pdata[i], value->text) == 0)
            return json_string(names->pdata[i]);
    return admit_number(parameter_of(benchmark, key), value->text);
}

json_t *offer_defaults(const json_t *benchmark)
{
    json_t *defaults = json_object();
    FIELD_FOREACH (parameter, benchmark, "params") {
        json_t *value = json_object_get(parameter, "default");
        if (value && !json_is_null(value))
            json_object_set_new(defaults, field_text(parameter, "name"),
                                json_is_real(value) ? canonical_number(json_real_value(value))
                                                    : json_incref(value));
    }
    return defaults;
}

bool offer_admits_defaults(const json_t *benchmark, Settings *settings)
{
    FIELD_FOREACH (parameter, benchmark, "params") {
        g_autofree char *key = g_strconcat(SETTINGS_PARAMETER, field_text(parameter, "name"), NULL);
        Value usual = {.text = (char *)field_text(parameter, "default")};
        g_autoptr(json_t) admitted = offer_admit(benchmark, key, &usual);
        if (*usual.text && !admitted && !settings_values(settings, key))
            return false;
    }
    return true;
}

static char *describe_range(const char *kind, double least, double most)
{
    if (least == most)
        return g_strdup_printf("%.15g", least);
    return isinf(most) ? g_strdup_printf("%s%.15g or more", kind, least)
                       : g_strdup_printf("%s%.15g to %.15g", kind, least, most);
}

char *offer_describe(const GPtrArray *offers, const char *key)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double least = INFINITY;
    double most = -INFINITY;
    bool whole = false;
    for (guint i = 0; i < offers->len; i++) {
        const json_t *offer = offers->pdata[i];
        const json_t *parameter = parameter_of(offer, key);
        add_names(names, offer, key);
        if (strcmp(key, "ranks") == 0) {
            least = fmin(least, (double)offer_least_ranks(offer));
            most = fmax(most, bound(offer, "max_ranks", INFINITY));
        } else if (*field_text(parameter, "type")) {
            least = fmin(least, bound(parameter, "min", -INFINITY));
            most = fmax(most, bound(parameter, "max", INFINITY));
            whole = strcmp(field_text(parameter, "type"), "integer") == 0;
        }
    }
    g_autofree char *range = describe_range(whole ? "whole numbers " : "", least, most);
    if (least <= most)
        cli_add_name(names, range);
    return names->len || !g_str_has_prefix(key, SETTINGS_PARAMETER) ? cli_join(names) : NULL;
}
