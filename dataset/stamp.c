#include "dataset/stamp.h"

#include <string.h>

#include "dataset/json.h"

static bool dash_before(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool uuid_from_text(const char *text, Uuid *uuid)
{
    if (!text || !g_uuid_string_is_valid(text))
        return false;
    for (size_t i = 0; i < sizeof uuid->bytes; i++, text += 2) {
        text += dash_before(i);
        uuid->bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    }
    return true;
}

char *uuid_to_text(const Uuid *uuid)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < sizeof uuid->bytes; i++)
        g_string_append_printf(text, dash_before(i) ? "-%02x" : "%02x", uuid->bytes[i]);
    return g_string_free(text, FALSE);
}

guint uuid_hash(gconstpointer uuid)
{
    return (guint)digest_bytes(uuid, sizeof(Uuid));
}

gboolean uuid_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Uuid)) == 0;
}

bool time_from_text(const char *text, int64_t *microseconds)
{
    const int64_t year_1 = -62135596800, year_10000 = 253402300800; /* what GLib can print */
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    int64_t seconds = time ? g_date_time_to_unix(time) : year_10000;
    if (seconds < year_1 || seconds >= year_10000)
        return false;
    *microseconds = seconds * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    return true;
}

char *time_to_text(int64_t microseconds)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, microseconds);
    return g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ");
}
