#include "bench/cli/named_regex.h"

#include <string.h>

GRegex *named_regex_compile(NamedRegex *regex)
{
    if (regex->compiled)
        return regex->compiled;
    regex->compiled = g_regex_new(
        regex->pattern, G_REGEX_CASELESS | G_REGEX_DUPNAMES | G_REGEX_OPTIMIZE, 0, nullptr);
    // GRegex cannot list the names of its groups.
    regex->group_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *name = regex->pattern; (name = strstr(name, "(?<"));) {
        name += strlen("(?<");
        g_autofree char *copy = g_strndup(name, strcspn(name, ">"));
        if (g_ascii_isalpha(*name))
            g_hash_table_add(regex->group_names, (char *)g_intern_string(copy));
    }
    return regex->compiled;
}

bool named_regex_matches(NamedRegex *regex, const char *text)
{
    return g_regex_match(named_regex_compile(regex), text, 0, nullptr);
}

json_t *named_regex_capture(NamedRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(named_regex_compile(regex), text, 0, &match))
        return nullptr;
    json_t *groups = json_object();
    GHashTableIter names;
    g_hash_table_iter_init(&names, regex->group_names);
    for (void *name; g_hash_table_iter_next(&names, &name, nullptr);) {
        g_autofree char *value = g_match_info_fetch_named(match, name);
        if (value && *g_strstrip(value))
            json_object_set_new(groups, name, json_string(value));
    }
    return groups;
}

char *named_regex_remove(NamedRegex *regex, const char *text)
{
    return g_regex_replace_literal(named_regex_compile(regex), text, -1, 0, "", 0, nullptr);
}
