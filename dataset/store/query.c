/* A view whose points come from the store. */
#include <string.h>

#include "dataset/store/cursor.h"
#include "dataset/store/scratch.h"
#include "dataset/views/engine.h"

/* The view allocates a Series for each part, which the heap check would notice only afterwards. */
constexpr size_t MAX_SPLIT_PARTS = 100000;

typedef struct {
    Cursor cursor;
    View *view;
    Spool *spool;
    size_t split_part_count;

    /* Of the series being loaded. */
    GArray *points;
    GPtrArray *split_texts;
    GHashTable *distinct_split_texts;
    int64_t previous_context; /* that of the last of `split_texts`, or 0 */
} Query;

/* Parses the point's record, unless the previous point must have the same text. */
static const char *read_split_text(Query *query, int64_t seq, int64_t context)
{
    if (context == query->previous_context && view_splits_by_context(query->view))
        return query->split_texts->pdata[query->split_texts->len - 1];
    query->previous_context = context;
    Sql *sql = query->cursor.selection.sql;
    Scratch scratch;
    scratch_begin(&scratch);
    json_t *record = read_record(sql, seq);
    const char *text = view_get_split_text(query->view, record);
    scratch_end(&scratch, record);
    if (!g_hash_table_add(query->distinct_split_texts, (char *)text))
        return text;
    cursor_count_allocation(&query->cursor, text ? strlen(text) : 0);
    if (++query->split_part_count > MAX_SPLIT_PARTS && !sql->error)
        dataset_fail(&sql->error, DATASET_TOO_LARGE,
                     "split: gives more than %zu groups; narrow the query with filters",
                     MAX_SPLIT_PARTS);
    return text;
}

static void append_point(int64_t seq, int64_t context, const Point *point, void *data)
{
    Query *query = data;
    g_array_append_vals(query->points, point, 1);
    cursor_count_allocation(&query->cursor, sizeof *point);
    if (query->split_texts)
        g_ptr_array_add(query->split_texts, (char *)read_split_text(query, seq, context));
}

/* A series' id is the index of its first range. */
static bool load_points(void *data, const Series *series, GArray *points)
{
    Query *query = data;
    g_autoptr(GHashTable) distinct_split_texts = g_hash_table_new(nullptr, nullptr);
    query->points = points;
    query->split_texts = series->split_texts;
    query->distinct_split_texts = distinct_split_texts;
    query->previous_context = 0;
    const Selection *selection = &query->cursor.selection;
    const Range *ranges = (const Range *)selection->ranges->data;
    for (int64_t i = series->id;
         i < selection->ranges->len && ranges[i].series == ranges[series->id].series; i++)
        selection_visit(selection, ranges[i], append_point, query);
    return !selection->sql->error;
}

static void emit_row(void *data, json_t *row)
{
    Query *query = data;
    Sql *sql = query->cursor.selection.sql;
    if (sql->error)
        return;
    size_t start = query->spool->buffer->len;
    printer_add(&query->cursor.printer, query->spool->buffer, row);
    size_t length = query->spool->buffer->len - start;
    if (spool_flush_if_over_limit(query->spool, &sql->error))
        cursor_count_allocation(&query->cursor, length);
}

static void start(Cursor *cursor)
{
    View *view = ((Query *)cursor)->view;
    Selection *selection = &cursor->selection;
    selection_find(selection);
    read_retractions(selection->sql, selection->last_seq, view->retractions);
    view->source = (PointSource){load_points, cursor};
    view->emit_row = emit_row;
    view->emit_data = cursor;
    const Range *ranges = (const Range *)selection->ranges->data;
    for (guint i = 0; i < selection->ranges->len; i++) {
        if (i && ranges[i].series == ranges[i - 1].series)
            continue;
        g_autoptr(GBytes) terms = read_series(selection->sql, ranges[i].series);
        if (!terms)
            return;
        cursor_count_allocation(cursor, g_bytes_get_size(terms));
        Series *series = view_add_series(view, terms);
        if (series)
            series->id = i;
    }
}

static bool append_next(Cursor *cursor, [[maybe_unused]] GString *out)
{
    g_autoptr(json_t) row = view_next(((Query *)cursor)->view);
    if (row)
        emit_row(cursor, row);
    return row;
}

static void clear(Cursor *cursor)
{
    view_free(((Query *)cursor)->view);
}

bool store_view(Store *store, View *view, Format format, Spool *spool, GError **error)
{
    Query *query = g_new(Query, 1);
    *query = (Query){
        .cursor = {.printer = {format, view_columns(view)},
                   .start = start,
                   .append_next = append_next,
                   .clear = clear},
        .view = view,
        .spool = spool,
    };
    return cursor_write_all(&query->cursor, store, view->filter, spool, error);
}
