#include "dataset/table.h"

#include <string.h>

#include "dataset/layout.h"

enum { HEADING_WIDTH = 100 };

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        width += g_unichar_iswide(letter) ? 2 : !g_unichar_iszerowidth(letter);
    }
    return width;
}

static void escape_markdown(GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++) {
        GString *escaped = g_string_new(NULL);
        for (const char *letter = texts->pdata[i]; *letter; letter++) {
            if (strchr("\\`*_[]<>|&#~$", *letter))
                g_string_append_c(escaped, '\\');
            g_string_append_c(escaped, *letter);
        }
        g_free(texts->pdata[i]);
        texts->pdata[i] = g_string_free(escaped, FALSE);
    }
}

static void escape_layout(Layout *layout)
{
    escape_markdown(layout->title);
    escape_markdown(layout->shared);
    escape_markdown(layout->notes);
    for (guint i = 0; i < layout->columns->len; i++)
        escape_markdown(g_array_index(layout->columns, ShownColumn, i).cells);
}

static void write_title(GString *out, const GPtrArray *title, bool markdown)
{
    if (!title->len)
        return;
    g_string_append(out, markdown ? "### " : "");
    for (guint i = title->len; i--;)
        g_string_append_printf(out, "%s%s", (const char *)title->pdata[i], i ? " on " : "\n");
    g_string_append(out, markdown ? "\n" : "");
}

static void write_shared(GString *out, const GPtrArray *shared, bool markdown)
{
    size_t used = 0;
    for (guint i = 0; i < shared->len; i++) {
        size_t width = width_of(shared->pdata[i]) + 2;
        bool wrap = i && !markdown && used + width > HEADING_WIDTH;
        g_string_append(out, !i ? "" : wrap ? ",\n" : ", ");
        g_string_append(out, shared->pdata[i]);
        used = (wrap ? 0 : used) + width;
    }
    g_string_append(out, shared->len ? "\n\n" : "");
}

static void append_repeated(GString *out, char letter, size_t count)
{
    while (count--)
        g_string_append_c(out, letter);
}

static void write_cell(GString *out, const ShownColumn *column, guint row, size_t width)
{
    size_t gap = width - width_of(column->cells->pdata[row]);
    append_repeated(out, ' ', column->numeric ? gap : 0);
    g_string_append(out, column->cells->pdata[row]);
    append_repeated(out, ' ', column->numeric ? 0 : gap);
}

static void write_row(GString *out, const GArray *columns, const size_t *widths, guint row,
                      bool markdown)
{
    for (guint i = 0; i < columns->len; i++) {
        g_string_append(out, !markdown ? "  " : i ? " | " : "| ");
        write_cell(out, &g_array_index(columns, ShownColumn, i), row, widths[i]);
    }
    while (!markdown && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append(out, markdown ? " |\n" : "\n");
}

static void write_markdown_rule(GString *out, const GArray *columns, const size_t *widths)
{
    for (guint i = 0; i < columns->len; i++) {
        g_string_append_c(out, '|');
        append_repeated(out, '-', widths[i] + 1);
        g_string_append_c(out, g_array_index(columns, ShownColumn, i).numeric ? ':' : '-');
    }
    g_string_append(out, "|\n");
}

static void write_grid(GString *out, const GArray *columns, size_t row_count, bool markdown)
{
    g_autofree size_t *widths = g_new0(size_t, columns->len);
    for (guint i = 0; i < columns->len; i++) {
        const GPtrArray *cells = g_array_index(columns, ShownColumn, i).cells;
        for (guint row = 0; row < cells->len; row++)
            widths[i] = MAX(widths[i], width_of(cells->pdata[row]));
    }
    for (guint row = 0; columns->len && row <= row_count; row++) {
        write_row(out, columns, widths, row, markdown);
        if (markdown && !row)
            write_markdown_rule(out, columns, widths);
    }
}

void table_write(GString *out, const Column *columns, const json_t *rows, bool markdown)
{
    g_autoptr(Layout) layout = layout_new(columns, rows);
    if (markdown)
        escape_layout(layout);
    write_title(out, layout->title, markdown);
    write_shared(out, layout->shared, markdown);
    write_grid(out, layout->columns, json_array_size(rows), markdown);
    for (guint i = 0; i < layout->notes->len; i++)
        g_string_append_printf(out, "%s%s%s\n", i ? "" : "\n", markdown ? "- " : "  ",
                               (const char *)layout->notes->pdata[i]);
}
