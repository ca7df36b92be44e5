/* Keeps text from records, files and peers from being interpreted by a terminal. */
#pragma once

#include <glib.h>

/* Returns a copy in which control characters other than newline and tab, invisible formatting
 * characters and bytes that are not UTF-8 are written as \xNN or \uNNNN. */
[[nodiscard]] char *text_escape_controls(const char *text);

/* Prints "program: message" on standard error, with the message escaped. */
G_GNUC_PRINTF(2, 3) void log_error(const char *program, const char *format, ...);
