#include "bench/cli/cli.h"

#include "dataset/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LONGEST_LINE = 300 };

static bool status_shown;

bool cli_fail(GError **error, CliExit code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error, g_error_new_valist(CLI_ERROR, (int)code, format, values));
    va_end(values);
    return false;
}

void cli_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    cli_clear_status();
    log_error("offbench", "%s", line);
}

void cli_say_once(const char *format, ...)
{
    static GHashTable *said;
    static GMutex lock; // `upload` has two threads
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    va_list values;
    va_start(values, format);
    char *line = g_strdup_vprintf(format, values);
    va_end(values);
    if (g_hash_table_add(said, line))
        cli_say("%s", line);
}

bool cli_show_status(const char *line)
{
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0 || !g_strcmp0(g_getenv("TERM"), "dumb"))
        return false;
    g_autofree char *escaped = text_escape_controls(line);
    fprintf(stderr, "\r\033[K%.*s", terminal.ws_col ? terminal.ws_col - 1 : 79, escaped);
    status_shown = true;
    return true;
}

void cli_clear_status(void)
{
    if (!status_shown)
        return;
    fputs("\r\033[K", stderr);
    status_shown = false;
}

void cli_add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

char *cli_join(const GPtrArray *names)
{
    GString *text = g_string_new(names->len ? "" : "none");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(text, FALSE);
}

char *cli_last_line(const char *output)
{
    const char *start = output + strlen(output);
    while (start > output && !g_ascii_isalnum(start[-1]))
        start--;
    if (start == output)
        return g_strdup("");
    while (start > output && start[-1] != '\n')
        start--;
    return g_strstrip(g_utf8_make_valid(start, (gssize)MIN(strcspn(start, "\n"), LONGEST_LINE)));
}

void cli_add_words(GStrvBuilder *builder, char *const *words)
{
    for (; *words; words++)
        g_strv_builder_add(builder, *words);
}

GString *cli_read_file(const char *path, size_t most, GError **error)
{
    static char chunk[1 << 16];
    bool standard = strcmp(path, "-") == 0;
    FILE *file = standard ? stdin : fopen(path, "re");
    g_autoptr(GString) text = g_string_new(NULL);
    while (file && !feof(file) && !ferror(file) && text->len <= most)
        g_string_append_len(text, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    bool read =
        (file && !ferror(file)) || cli_fail(error, CLI_USAGE, "%s: %s", path, g_strerror(errno));
    if (file && !standard)
        fclose(file);
    return read ? g_steal_pointer(&text) : NULL;
}

bool cli_print(const GString *text, GError **error)
{
    cli_clear_status();
    // CSV and JSON keep a record's control characters, which a terminal would interpret.
    g_autofree char *escaped = isatty(STDOUT_FILENO) ? text_escape_controls(text->str) : nullptr;
    size_t length = escaped ? strlen(escaped) : text->len;
    if (fwrite(escaped ? escaped : text->str, 1, length, stdout) == length && fflush(stdout) == 0)
        return true;
    return cli_fail(error, CLI_USAGE, "standard output: %s", g_strerror(errno));
}

GStrv cli_parse(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(GStrv) rest = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &rest, error))
        return NULL;
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    for (char **word = rest + 1; *word; word++)
        if (strcmp(*word, "--") != 0)
            g_strv_builder_add(operands, *word);
    return g_strv_builder_end(operands);
}

double cli_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
