#include "dataset/store/cursor.h"

#include <malloc.h>

enum {
    PIECE_BYTES = 240 * 1024,
    MAX_HEAP_MEGABYTES = 160, /* leaves room below 256 MB for the other requests to grow */
    BYTES_BETWEEN_HEAP_CHECKS = 2 << 20,
    TRIM_THRESHOLD_BYTES = 48 << 20,
};

static void begin_turn(Store *store)
{
    g_mutex_lock(&store->reading);
    sql_run(store->reader, "BEGIN", "");
}

static bool end_turn(Store *store, GError **error)
{
    /* Salvaging rolls the transaction back at each damaged line. */
    if (!sqlite3_get_autocommit(store->reader->handle))
        sql_run(store->reader, "ROLLBACK", "");
    bool done = store_check_sql(store, store->reader, error);
    g_mutex_unlock(&store->reading);
    return done;
}

Cursor *cursor_open(Cursor *cursor, Store *store, const Filter *filter, GError **error)
{
    cursor->store = store;
    cursor->selection = (Selection){.sql = store->reader, .filter = filter};
    if (cursor->accepts_damage || store_check_health(store, error)) {
        begin_turn(store);
        cursor->start(cursor);
        if (end_turn(store, error))
            return cursor;
    }
    cursor_free(cursor);
    return NULL;
}

bool cursor_read(Cursor *cursor, GString *out, bool *ended, GError **error)
{
    size_t start = out->len;
    *ended = false;
    begin_turn(cursor->store);
    /* A piece also ends when `out` shrinks, which means that it was flushed to a spool's file. */
    while (out->len >= start && out->len < start + PIECE_BYTES && !*ended)
        *ended = cursor->store->reader->error || !cursor->append_next(cursor, out);
    if (*ended && cursor->printer.columns)
        printer_end(&cursor->printer, out);
    return end_turn(cursor->store, error);
}

void cursor_free(Cursor *cursor)
{
    if (cursor->clear)
        cursor->clear(cursor);
    selection_clear(&cursor->selection);
    g_free(cursor);
}

bool cursor_write_all(Cursor *cursor, Store *store, const Filter *filter, Spool *spool,
                      GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&store->aggregating);
    store->peak_heap_bytes = 0;
    cursor = cursor_open(cursor, store, filter, error);
    bool written = cursor;
    for (bool ended = false; written && !ended;)
        written = cursor_read(cursor, spool->buffer, &ended, error) &&
                  spool_flush_if_over_limit(spool, error);
    g_clear_pointer(&cursor, cursor_free);
    /* The next query may run on a thread that allocates from another arena. */
    if (store->peak_heap_bytes > TRIM_THRESHOLD_BYTES)
        malloc_trim(0);
    return written;
}

void cursor_count_allocation(Cursor *cursor, size_t bytes)
{
    cursor->uncounted_bytes += bytes;
    if (cursor->uncounted_bytes < BYTES_BETWEEN_HEAP_CHECKS)
        return;
    cursor->uncounted_bytes = 0;
    Store *store = cursor->store;
    struct mallinfo2 heap = mallinfo2();
    store->peak_heap_bytes = MAX(store->peak_heap_bytes, heap.uordblks + heap.hblkhd);
    if (store->peak_heap_bytes > MAX_HEAP_MEGABYTES * (size_t)1000000 && !store->reader->error)
        dataset_fail(&store->reader->error, DATASET_TOO_LARGE,
                     "the query exceeds the collector's memory limit of %d MB; narrow it with "
                     "filters, or run offbench report on an export",
                     MAX_HEAP_MEGABYTES);
}
