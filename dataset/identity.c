#include "dataset/identity.h"

#include <string.h>

bool record_is_imported(const json_t *record)
{
    constexpr size_t version_index = 14; /* of a UUID; version 8 is name-based */
    const char *id = value_string(record, "id");
    return id && strlen(id) > version_index && id[version_index] == '8' &&
           value_at(record, "source.tool");
}

uint64_t record_identity_digest(const json_t *record)
{
    if (!record_is_imported(record))
        return value_digest(record);
    g_autoptr(json_t) measurement = json_deep_copy(record);
    json_object_del(json_object_get(measurement, "source"), "file");
    json_object_del(measurement, "time");
    json_object_del(measurement, "check");
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", json_number_value(value_at(record, "value")));
    json_object_set_new(measurement, "value", json_string(digits));
    return value_digest(measurement);
}
