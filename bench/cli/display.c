#include "bench/cli/display.h"

#include "web/page.h"

#include <stdio.h>

#define FORMATS "table|csv|json|markdown"

// A callback's data belongs to its option group, which is the command's.
static Format *chosen;
static bool *html_chosen;

static gboolean take_format(G_GNUC_UNUSED const char *option, const char *name,
                            G_GNUC_UNUSED void *data, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (html_chosen)
        *html_chosen = g_str_equal(lower, "html");
    return (html_chosen && *html_chosen) || format_from_name(lower, chosen, NULL) ||
           cli_fail(error, CLI_USAGE, "--format: '%.40s' is not one of " FORMATS "%s", name,
                    html_chosen ? "|html" : "");
}

void display_add_option(GOptionContext *context, Format *format, bool *html)
{
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_CALLBACK, take_format,
         html ? "One of " FORMATS "|html (table)" : "One of " FORMATS " (table)", "FORMAT"},
        {0},
    };
    chosen = format;
    html_chosen = html;
    g_option_context_add_main_entries(context, entries, NULL);
}

void display_warn_without_charts(void)
{
    if (!web_has_charts())
        cli_say("the page has tables but no charts: offbench was built without libjs-vega");
}

bool display_page(json_t *snapshot, GError **error)
{
    display_warn_without_charts();
    g_autoptr(GString) page = g_string_new(NULL);
    web_append_page(page, snapshot);
    return cli_print(page, error);
}

bool display_rows(Format format, const Column *columns, const json_t *rows, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    format_rows(text, format, columns, rows);
    return cli_print(text, error);
}

bool display_for_people(Format format)
{
    return format == FORMAT_TABLE || format == FORMAT_MARKDOWN;
}

void display_separate(void)
{
    putchar('\n');
}
