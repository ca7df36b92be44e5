// Prints rows in the format that the user chose.
#pragma once

#include "bench/cli/cli.h"
#include "dataset/format.h"

// Adds --format, which sets `format`, or for "html" sets `html` if that is not null.
void display_add_option(GOptionContext *context, Format *format, bool *html);

// Prints a warning if this build has no chart library.
void display_warn_without_charts(void);

// The dashboard as one file.
bool display_page(json_t *snapshot, GError **error);

bool display_rows(Format format, const Column *columns, const json_t *rows, GError **error);

// Whether several tables can follow each other, as they cannot in CSV or JSON.
bool display_for_people(Format format);

// An empty line between two tables.
void display_separate(void);
