// What every command shares: exit codes, errors, messages and option parsing.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CLI_DONE = 0,
    CLI_REGRESSION = 1,
    CLI_USAGE = 2,
    CLI_FAILED = 3,
    CLI_UNAVAILABLE = 4,
    CLI_UNDELIVERED = 5,
} CliExit;

// An error of this domain has the exit code as its code. Any other error is wrong input.
#define CLI_ERROR (g_quark_from_static_string("offbench-cli"))

// Sets `error` and returns false.
bool cli_fail(GError **error, CliExit code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Writes a line to standard error, which leaves standard output to tables and records. Control
// characters are escaped.
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Says the same thing no more than once.
void cli_say_once(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Shows a line that the next output replaces, if standard error is a terminal. Returns whether it
// is.
bool cli_show_status(const char *line);
void cli_clear_status(void);

// Adds `name` to a list of distinct strings, which does not own them.
void cli_add_name(GPtrArray *names, const char *name);

// "a, b, c"
char *cli_join(const GPtrArray *names);

// The last line of some output that has any words, shortened and fit for a record.
char *cli_last_line(const char *output);

// GLib has this only from 2.70, and Enterprise Linux 9 has 2.68.
void cli_add_words(GStrvBuilder *builder, char *const *words);

// Stops soon after `most` bytes, which g_file_get_contents() would not. "-" is standard input.
GString *cli_read_file(const char *path, size_t most, GError **error);

// Writes to standard output at once. On a terminal, control characters are escaped.
bool cli_print(const GString *text, GError **error);

// Takes the options out of `arguments`, and returns the rest without the command's name.
GStrv cli_parse(GOptionContext *context, char **arguments, GError **error);

// Monotonic seconds.
double cli_now(void);
