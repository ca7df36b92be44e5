/* Decides what a table for people shows of a section of rows. All its text is safe to print. */
#pragma once

#include "dataset/columns.h"
#include "dataset/json.h"

typedef struct {
    GPtrArray *cells; /* the label, then a cell for each row */
    bool numeric;
} ShownColumn;

typedef struct {
    GPtrArray *title, *shared, *notes; /* pieces of text */
    GArray *columns;
} Layout;

/* Whether two rows belong in one table. */
bool layout_same_section(const Column *columns, const json_t *a, const json_t *b);

Layout *layout_new(const Column *columns, const json_t *rows);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)
