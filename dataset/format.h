/* Writes rows as a table, CSV, JSON or Markdown. */
#pragma once

#include "dataset/columns.h"
#include "dataset/record.h"
#include "dataset/redact.h"

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN } Format;

bool format_from_name(const char *name, Format *format, GError **error);

/* `rows` is from view_rows, or the same array from a collector. No rows give an empty table. */
void format_rows(GString *out, Format format, const Column *columns, const json_t *rows);

/* Writes rows as they come, holding only those of the table that it is on. */
typedef struct {
    Format format;
    const Column *columns;
    size_t count; /* of the rows so far */
    json_t *section;
    bool unredacted; /* Markdown keeps host names and absolute paths */
    Redactor *redactor;
} Printer;

void printer_add(Printer *printer, GString *out, json_t *row);

/* Appends the rest, and frees what the printer holds. */
void printer_end(Printer *printer, GString *out);
