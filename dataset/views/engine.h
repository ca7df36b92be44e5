/* How a view is defined and run. The engine sorts series into blocks that can be worked out apart,
 * and loads the points of one block at a time, so memory follows the largest block. */
#pragma once

#include "dataset/filter.h"
#include "dataset/retractions.h"
#include "dataset/view.h"

/* Neighbouring series. */
typedef struct {
    Series **series;
    size_t count;
} Span;

typedef struct {
    const char *name, *help;
    const Column *columns;
    FieldSet block;
    /* A filter on these chooses rows, and leaves the series that those are compared with. */
    FieldSet row_filters;
    /* Narrows which of the series that a filter hides are still needed. May be NULL. */
    bool (*needs)(const Series *hidden);
    const char *options[3];
    /* Adds the block's rows. Each of its series has points. */
    void (*rows)(View *view, Span block);
    /* Adds one row that `rows` left for later, when a block may have very many. May be NULL. */
    bool (*deferred_row)(View *view);
    /* Adds rows that span blocks. May be NULL. */
    void (*finish)(View *view);
} ViewType;

extern const ViewType summary_view, compare_view, portability_view, p3_view, scaling_view,
    efficiency_view, history_view, regression_view;

/* Supplies points, for a view whose records are not given to view_add. If the series has
 * `split_texts`, `load` appends to it the view_get_split_text of each point. When `load` fails the
 * rows end early, and the source knows why. */
typedef struct {
    bool (*load)(void *data, const Series *series, GArray *points);
    void *data;
} PointSource;

struct View {
    const ViewType *type;
    Filter *filter, *row_filter;
    FieldSet split;
    GPtrArray *split_paths; /* those that make up FIELD_SPLIT */
    char **mean_of;
    double tolerance;

    Retractions *retractions;
    PointSource source;
    GStringChunk *texts;
    GPtrArray *series;
    GPtrArray *split_series;        /* the parts that FIELD_SPLIT divides `series` into */
    GHashTable *series_by_terms[2]; /* for view_add and view_add_baseline */
    GHashTable *digests;            /* of the records seen, by id */

    bool sorted, finished;
    guint next_series;
    GQueue rows;
    /* If set, view_add_row first passes each queued row here, so that a block's rows are never all
     * in memory. A view must therefore complete one row before it adds the next. */
    void (*emit_row)(void *data, json_t *row);
    void *emit_data;
    void *state; /* the type's own */
    GDestroyNotify free_state;
};

/* NULL if the view has no use for the series. */
Series *view_add_series(View *view, GBytes *terms);

/* The record's values at the view's `split_paths`, as a string that the view owns, or NULL. */
const char *view_get_split_text(View *view, const json_t *record);

/* Whether all records of one series and context have the same view_get_split_text. */
bool view_splits_by_context(const View *view);

/* Queues a row in which every column is null, and returns it to be filled in. */
json_t *view_add_row(View *view);

/* Sorts a span by `fields`, and returns the Spans that agree on them. */
GArray *span_split(Span span, FieldSet fields);
#define span_at(spans, index) g_array_index(spans, Span, index)
