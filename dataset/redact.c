#include "dataset/redact.h"

#include <string.h>

typedef enum { KIND_URL, KIND_HOST, KIND_PATH, KIND_COUNT } Kind;

static const char *const kind_names[KIND_COUNT] = {"url", "host", "path"};
static const char *const host_paths[] = {"env.host", "env.node", "env.pod"};

/* The objects and strings of a record that no view groups by. A host can be named "cuda" or "gpu",
 * so its name is not replaced in other fields. */
static const char *const free_text_fields[] = {
    "reason", "env", "labels", "source", "wrapper", "details", "energy", nullptr,
};

#define PATH_CHARACTER "[^\\s\"',:;()<>]"

/* Capture group i + 1 matches Kind i. */
static const char pattern[] =
    "\\b([a-z][a-z0-9+]{0,15}://[^\\s\"'<>]+)"
    /* A host is the value of a filter or split field, or the registry in an image name. */
    "|((?<=env\\.host=|env\\.node=|env\\.pod=)[^\\s<]+"
    "|(?<![\\w./-])(?:[\\w-]++(?:\\.[\\w-]++)++(?<=[a-z]{2})(?::\\d+)?|[\\w.-]++:\\d+)(?=/))"
    /* A path can follow a compiler option, as in -I/opt, and contain spaces. */
    "|(?:(?<![\\w.~<>)\\]/-])|(?<![\\w-])-[A-Za-z]+\\K)"
    "(/+[\\w.]" PATH_CHARACTER "*+(?: \\w++/" PATH_CHARACTER "*+)*+)";

struct Redactor {
    GRegex *regex;
    GHashTable *placeholders[KIND_COUNT]; /* by the string that each replaces */
};

Redactor *redactor_new(void)
{
    Redactor *redactor = g_new(Redactor, 1);
    redactor->regex = g_regex_new(pattern, 0, 0, nullptr);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        redactor->placeholders[kind] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return redactor;
}

void redactor_free(Redactor *redactor)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        g_hash_table_unref(redactor->placeholders[kind]);
    g_regex_unref(redactor->regex);
    g_free(redactor);
}

static const char *get_placeholder(Redactor *redactor, Kind kind, const char *original)
{
    GHashTable *placeholders = redactor->placeholders[kind];
    char *placeholder = g_hash_table_lookup(placeholders, original);
    if (!placeholder) {
        placeholder =
            g_strdup_printf("<%s-%u>", kind_names[kind], g_hash_table_size(placeholders) + 1);
        g_hash_table_insert(placeholders, g_strdup(original), placeholder);
    }
    return placeholder;
}

static gboolean append_placeholder(const GMatchInfo *match, GString *result, void *redactor)
{
    g_autofree char *original = g_match_info_fetch(match, 0);
    Kind kind = (Kind)(g_match_info_get_match_count(match) - 2); /* the last group that matched */
    g_string_append(result, get_placeholder(redactor, kind, original));
    return FALSE;
}

static bool is_host_character(char character)
{
    return g_ascii_isalnum(character) || character == '-' || character == '_';
}

/* Replaces the first label of `host` where it is a whole word, with any domain that follows. */
static void replace_host(GString *text, const char *host, const char *placeholder)
{
    size_t label_length = strcspn(host, ".");
    for (size_t start = 0; label_length && start < text->len; start++) {
        const char *word = text->str + start;
        if ((start && (is_host_character(word[-1]) || word[-1] == '<')) ||
            strncmp(word, host, label_length) != 0 || is_host_character(word[label_length]))
            continue;
        size_t length = label_length;
        while (is_host_character(word[length]) ||
               (word[length] == '.' && is_host_character(word[length + 1])))
            length++;
        g_string_erase(text, (gssize)start, (gssize)length);
        g_string_insert(text, (gssize)start, placeholder);
        start += strlen(placeholder) - 1;
    }
}

/* Without a `redactor`, every host has the same placeholder. */
static void replace_hosts(Redactor *redactor, GString *text, const json_t *record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(host_paths); i++) {
        const char *host = json_string_value(value_at(record, host_paths[i]));
        if (host)
            replace_host(text, host,
                         redactor ? get_placeholder(redactor, KIND_HOST, host) : "<host>");
    }
}

void redact_own_hosts(GString *text, const json_t *record)
{
    replace_hosts(nullptr, text, record);
}

static json_t *redact_string(Redactor *redactor, const char *string, const json_t *record)
{
    g_autofree char *replaced = strchr(string, '/') || strstr(string, "env.")
                                    ? g_regex_replace_eval(redactor->regex, string, -1, 0, 0,
                                                           append_placeholder, redactor, nullptr)
                                    : g_strdup(string);
    g_autoptr(GString) text = g_string_new(replaced);
    if (record)
        replace_hosts(redactor, text, record);
    return json_string(text->str);
}

/* `record` supplies the host names to replace, or is null. */
static json_t *copy_redacted(Redactor *redactor, const json_t *value, const json_t *record)
{
    if (json_is_string(value))
        return redact_string(redactor, json_string_value(value), record);
    json_t *copy = json_copy((json_t *)value), *member;
    const char *key;
    size_t index;
    json_array_foreach (value, index, member)
        json_array_set_new(copy, index, copy_redacted(redactor, member, record));
    json_object_foreach ((json_t *)value, key, member)
        json_object_set_new(copy, key, copy_redacted(redactor, member, record));
    return copy;
}

json_t *redact_value(Redactor *redactor, const json_t *value)
{
    return copy_redacted(redactor, value, nullptr);
}

json_t *redact_record(Redactor *redactor, const json_t *record)
{
    json_t *copy = json_object(), *member;
    const char *key;
    json_object_foreach ((json_t *)record, key, member) {
        bool is_free_text = g_strv_contains(free_text_fields, key);
        json_object_set_new(copy, key,
                            copy_redacted(redactor, member, is_free_text ? record : nullptr));
    }
    json_object_del(json_object_get(copy, "invocation"), "arguments");
    return copy;
}
