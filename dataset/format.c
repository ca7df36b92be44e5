#include "dataset/format.h"

#include <string.h>

#include "dataset/layout.h"
#include "dataset/table.h"

bool format_from_name(const char *name, Format *format, GError **error)
{
    static const char *const names[] = {"table", "csv", "json", "markdown"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i])) {
            *format = (Format)i;
            return true;
        }
    }
    return dataset_fail(error, DATASET_INVALID,
                        "no format is named \"%.40s\"; there are table, csv, json and markdown",
                        name);
}

/* An apostrophe keeps a spreadsheet from running text as a formula. Semicolons and tabs are quoted
 * too, since some spreadsheets split at them. */
static void append_csv_text(GString *out, const char *text)
{
    char first = text[strspn(text, " \t\r\n")];
    bool formula = (first && strchr("=+-@", first)) || *text == '\t' || *text == '\r';
    bool quoted = strpbrk(text, ",\";\t\r\n");
    g_string_append(out, quoted ? "\"" : "");
    g_string_append(out, formula ? "'" : "");
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *letter);
    }
    g_string_append(out, quoted ? "\"" : "");
}

static void append_csv_cell(GString *out, const json_t *value)
{
    if (json_is_string(value)) {
        append_csv_text(out, json_string_value(value));
    } else if (json_is_object(value) || json_is_array(value)) {
        g_autoptr(GString) text = g_string_new(NULL);
        value_append_json(text, value);
        append_csv_text(out, text->str);
    } else {
        value_append_text(out, value);
    }
}

static void append_start(const Printer *printer, GString *out)
{
    if (printer->format == FORMAT_JSON)
        g_string_append_c(out, '[');
    for (const Column *column = printer->columns; printer->format == FORMAT_CSV && column->name;
         column++)
        g_string_append_printf(out, "%s%c", column->name, column[1].name ? ',' : '\n');
}

static void append_section(Printer *printer, GString *out)
{
    g_autoptr(json_t) rows = g_steal_pointer(&printer->section);
    g_string_append(out, printer->count > json_array_size(rows) ? "\n" : "");
    table_write(out, printer->columns, rows, printer->format == FORMAT_MARKDOWN);
}

static void add_to_section(Printer *printer, GString *out, json_t *row)
{
    if (printer->section &&
        !layout_same_section(printer->columns, json_array_get(printer->section, 0), row))
        append_section(printer, out);
    if (!printer->section)
        printer->section = json_array();
    json_array_append(printer->section, row);
}

static void add_redacted(Printer *printer, GString *out, const json_t *row)
{
    if (!printer->redactor)
        printer->redactor = redactor_new();
    g_autoptr(json_t) redacted = redact_value(printer->redactor, row);
    add_to_section(printer, out, redacted);
}

void printer_add(Printer *printer, GString *out, json_t *row)
{
    if (!printer->count)
        append_start(printer, out);
    if (printer->format == FORMAT_JSON) {
        g_string_append(out, printer->count ? ",\n" : "\n");
        value_append_json(out, row);
    } else if (printer->format == FORMAT_CSV) {
        for (const Column *column = printer->columns; column->name; column++) {
            append_csv_cell(out, json_object_get(row, column->name));
            g_string_append_c(out, column[1].name ? ',' : '\n');
        }
    } else if (printer->format == FORMAT_MARKDOWN && !printer->unredacted) {
        add_redacted(printer, out, row);
    } else {
        add_to_section(printer, out, row);
    }
    printer->count++;
}

void printer_end(Printer *printer, GString *out)
{
    if (!printer->count)
        append_start(printer, out);
    if (printer->section)
        append_section(printer, out);
    if (printer->format == FORMAT_JSON)
        g_string_append(out, "\n]\n");
    g_clear_pointer(&printer->redactor, redactor_free);
}

void format_rows(GString *out, Format format, const Column *columns, const json_t *rows)
{
    Printer printer = {format, columns};
    for (size_t i = 0; i < json_array_size(rows); i++)
        printer_add(&printer, out, json_array_get(rows, i));
    printer_end(&printer, out);
}
