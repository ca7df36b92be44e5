#include "dataset/text.h"

#include <stdio.h>

static bool needs_escape(gunichar character)
{
    return (g_unichar_iscntrl(character) && character != '\n' && character != '\t') ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

char *text_escape_controls(const char *text)
{
    GString *escaped = g_string_new(nullptr);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(character)) {
            g_string_append_printf(escaped, "\\x%02x", (guchar)*text++);
            continue;
        }
        if (needs_escape(character))
            g_string_append_printf(escaped, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(escaped, character);
        text = g_utf8_next_char(text);
    }
    return g_string_free(escaped, FALSE);
}

void log_error(const char *program, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = text_escape_controls(message);
    fprintf(stderr, "%s: %s\n", program, escaped);
}
