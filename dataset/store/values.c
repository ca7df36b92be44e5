/* The values that a filter can take, read from the index's series without visiting any point. */
#include <string.h>

#include "dataset/store/cursor.h"

static const Field listed[] = {
    FIELD_DEVICE, FIELD_BENCHMARK, FIELD_KERNEL, FIELD_VARIANT, FIELD_PRECISION,
    FIELD_SIZE,   FIELD_PARAMS,    FIELD_RANKS,  FIELD_MODEL,   FIELD_COMPILER,
};

static const Column columns[] = {{.name = "field"}, {.name = "value"}, {0}};

typedef struct {
    Cursor cursor;
    Filter *filter;
    GStringChunk *texts;
    GTree *values[G_N_ELEMENTS(listed)];
} Listing;

static void list_series(Listing *listing, int64_t id)
{
    g_autoptr(GBytes) terms = read_series(listing->cursor.selection.sql, id);
    if (!terms)
        return;
    Series *series = series_new(terms, listing->texts);
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
        if (series->field[listed[i]])
            g_tree_insert(listing->values[i], (char *)series->field[listed[i]], NULL);
    }
    series_free(series);
    cursor_count_allocation(&listing->cursor, g_bytes_get_size(terms));
}

static void start(Cursor *cursor)
{
    selection_find(&cursor->selection);
    const Range *ranges = (const Range *)cursor->selection.ranges->data;
    for (guint i = 0; i < cursor->selection.ranges->len; i++) {
        if (!i || ranges[i].series != ranges[i - 1].series)
            list_series((Listing *)cursor, ranges[i].series);
    }
}

static bool append_next(Cursor *cursor, GString *out)
{
    Listing *listing = (Listing *)cursor;
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
        GTreeNode *first = g_tree_node_first(listing->values[i]);
        if (!first)
            continue;
        const char *value = g_tree_node_key(first);
        g_autoptr(json_t) row =
            json_pack("{ss ss}", "field", field_name(listed[i]), "value", value);
        printer_add(&cursor->printer, out, row);
        return g_tree_remove(listing->values[i], value);
    }
    return false;
}

static void clear(Cursor *cursor)
{
    Listing *listing = (Listing *)cursor;
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        g_tree_unref(listing->values[i]);
    g_string_chunk_free(listing->texts);
    filter_free(listing->filter);
}

bool store_values(Store *store, Filter *filter, Format format, Spool *spool, GError **error)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){
        .cursor = {.printer = {format, columns},
                   .start = start,
                   .append_next = append_next,
                   .clear = clear},
        .filter = filter,
        .texts = g_string_chunk_new(4096),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        listing->values[i] = g_tree_new((GCompareFunc)strverscmp);
    return cursor_write_all(&listing->cursor, store, filter, spool, error);
}
