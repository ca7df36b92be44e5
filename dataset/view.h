/* Aggregates over records, as flat rows. See docs/views.md.
 *
 *     View *view = view_new("compare", &error);
 *     view_set(view, "model", "omp", &error);        any filters and options, then
 *     view_add(view, record, &error);                every record, then
 *     json_t *rows = view_rows(view);
 */
#pragma once

#include "dataset/columns.h"
#include "dataset/record.h"

typedef struct View View;

/* Lists the views: NULL past the last. `help` may be NULL. */
const char *view_name_at(size_t index, const char **help);

View *view_new(const char *name, GError **error);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

/* Takes an option or a filter, just as a collector takes a query parameter. */
bool view_set(View *view, const char *key, const char *value, GError **error);

bool view_has_option(const View *view, const char *key);

/* Takes a checked record or retraction. One that comes again counts once; the same `id` with other
 * content is an error. */
bool view_add(View *view, const json_t *record, GError **error);

/* The same, for views that are all given the same records. */
bool view_add_to_each(View *const *views, size_t count, const json_t *record, GError **error);

/* The `regression` view compares what view_add gives it with these, which must come first. Its
 * rows have a boolean `regression`, which is null where the records cannot tell. */
bool view_add_baseline(View *view, const json_t *record, GError **error);

/* The next row, which the caller owns. NULL at the end. */
json_t *view_next(View *view);

/* Every row, as the array that a collector would send. */
json_t *view_rows(View *view);

const Column *view_columns(const View *view);
