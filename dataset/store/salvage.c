/* Every line of a damaged store that still matches its digest. It reads no index. */
#include "dataset/store/cursor.h"
#include "dataset/text.h"

typedef struct {
    Cursor cursor;
    int64_t seq, lost_count;
} Salvage;

static bool clear_corruption(Sql *sql)
{
    bool corrupt = sql_is_corrupt(sql);
    if (corrupt)
        sql_check(sql, nullptr);
    return corrupt;
}

/* If the last page of `records` is lost, the index still knows the last line's number. */
static void start(Cursor *cursor)
{
    static const char *const queries[] = {
        "SELECT max(seq) FROM records", "SELECT max(seq) FROM recent", "SELECT max(seq) FROM ids"};
    Selection *selection = &cursor->selection;
    for (size_t i = 0; i < G_N_ELEMENTS(queries) && !selection->last_seq; i++) {
        if (i)
            clear_corruption(selection->sql);
        selection->last_seq = sql_run(selection->sql, queries[i], "");
    }
}

static bool append_next(Cursor *cursor, GString *out)
{
    Sql *sql = cursor->selection.sql;
    Salvage *salvage = (Salvage *)cursor;
    int64_t seq = ++salvage->seq, last_seq = cursor->selection.last_seq;
    if (seq > last_seq) {
        if (salvage->lost_count)
            log_error("offbench-collector", "salvage left out %lld of %lld lines",
                      (long long)salvage->lost_count, (long long)last_seq);
        return false;
    }
    g_autoptr(GString) line = g_string_new(nullptr);
    g_autoptr(json_t) record = read_record_and_line(sql, seq, line);
    salvage->lost_count += clear_corruption(sql);
    if (record)
        g_string_append_c(g_string_append_len(out, line->str, (gssize)line->len), '\n');
    return true;
}

Cursor *store_salvage(Store *store, GError **error)
{
    Salvage *salvage = g_new(Salvage, 1);
    *salvage = (Salvage){{.start = start, .append_next = append_next, .accepts_damage = true}};
    return cursor_open(&salvage->cursor, store, nullptr, error);
}
