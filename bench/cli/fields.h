// Short ways to read and hold jansson values.
#pragma once

#include "dataset/json.h"

// The text of a field, or "" if it has none.
static inline const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// The value of an integer field, or 0.
static inline json_int_t field_whole(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

// Sets a field unless `text` is null or empty.
static inline void field_set_text(json_t *object, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_new(object, key, json_string(valid));
}

// Loops over the array in a field, which may be absent.
#define FIELD_FOREACH(item, object, key)                                                           \
    for (size_t item##_index = 0, item##_more = 1; item##_more; item##_more = 0)                   \
        for (json_t * (item);                                                                      \
             ((item) = json_array_get(json_object_get(object, key), item##_index));                \
             item##_index++)

static inline json_t *field_list(char **words)
{
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, json_string(*words));
    return list;
}

// Text that is the same for equal values, for use as a key. Free it with g_free().
static inline char *field_key(const json_t *value)
{
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}
