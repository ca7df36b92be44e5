/* The records that a filter admits, in the order stored, with the retractions of their runs. */
#include "dataset/store/cursor.h"
#include "dataset/store/scratch.h"

typedef struct {
    Cursor cursor;
    Filter *filter;
    Retractions *retractions;
    GArray *columns;
    uint64_t *chosen; /* a bit for each line, or NULL for all */
    int64_t seq;
} Export;

typedef struct {
    Export *export;
    GHashTable *retraction_lines; /* by run, until a record of that run is chosen */
} Choice;

static void choose(Export *export, int64_t seq)
{
    export->chosen[seq / 64] |= (uint64_t)1 << seq % 64;
}

static void choose_point(int64_t seq, [[maybe_unused]] int64_t context, const Point *point,
                         void *data)
{
    Choice *choice = data;
    choose(choice->export, seq);
    const GArray *lines = g_hash_table_lookup(choice->retraction_lines, &point->run);
    for (guint i = 0; lines && i < lines->len; i++)
        choose(choice->export, g_array_index(lines, int64_t, i));
    if (lines)
        g_hash_table_remove(choice->retraction_lines, &point->run);
}

static GHashTable *retraction_lines(Sql *sql)
{
    GHashTable *by_run =
        g_hash_table_new_full(uuid_hash, uuid_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(SqlRows) rows = sql_query(sql, "SELECT seq FROM retractions", "");
    while (sql_next(sql, rows)) {
        int64_t seq = sqlite3_column_int64(rows, 0);
        g_autoptr(json_t) line = read_record(sql, seq);
        Uuid run;
        if (!uuid_from_text(value_string(line, "run"), &run))
            continue;
        if (!g_hash_table_contains(by_run, &run))
            g_hash_table_insert(by_run, g_memdup2(&run, sizeof run),
                                g_array_new(FALSE, FALSE, sizeof seq));
        g_array_append_val(g_hash_table_lookup(by_run, &run), seq);
    }
    return by_run;
}

static void start(Cursor *cursor)
{
    Export *export = (Export *)cursor;
    Selection *selection = &cursor->selection;
    selection->last_seq = read_last_seq(selection->sql);
    read_retractions(selection->sql, selection->last_seq, export->retractions);
    if (!export->filter->value_count)
        return;
    selection_find(selection);
    export->chosen = g_new0(uint64_t, selection->last_seq / 64 + 1);
    g_autoptr(GHashTable) lines = retraction_lines(selection->sql);
    for (guint i = 0; i < selection->ranges->len; i++)
        selection_visit(selection, g_array_index(selection->ranges, Range, i), choose_point,
                        &(Choice){export, lines});
    selection_clear(selection);
}

static bool advance(Export *export)
{
    while (++export->seq <= export->cursor.selection.last_seq) {
        uint64_t rest = export->chosen ? export->chosen[export->seq / 64] >> export->seq % 64 : 1;
        if (rest & 1)
            return true;
        if (!rest)
            export->seq |= 63;
    }
    return false;
}

void store_export_keep_last(Cursor *cursor, uint64_t count)
{
    Export *export = (Export *)cursor;
    for (export->seq = cursor->selection.last_seq; export->seq && count; export->seq--)
        count -= !export->chosen || export->chosen[export->seq / 64] >> export->seq % 64 & 1;
}

/* A table has no place for a retraction's own line, so each record says whether it is retracted. */
static void append_row(Export *export, GString *out)
{
    Scratch scratch;
    scratch_begin(&scratch);
    json_t *record = read_record(export->cursor.selection.sql, export->seq);
    Uuid run;
    if (record && !record_is_retraction(record) &&
        uuid_from_text(value_string(record, "run"), &run)) {
        const char *reason = retractions_reason(export->retractions, &run);
        json_object_set_new(record, "retracted", reason ? json_string(reason) : json_null());
        printer_add(&export->cursor.printer, out, record);
    }
    scratch_end(&scratch, record);
}

static bool append_next(Cursor *cursor, GString *out)
{
    Export *export = (Export *)cursor;
    if (!advance(export))
        return false;
    if (cursor->printer.columns)
        append_row(export, out);
    else
        append_verified_line(cursor->selection.sql, export->seq, out);
    return true;
}

static void clear(Cursor *cursor)
{
    Export *export = (Export *)cursor;
    filter_free(export->filter);
    retractions_free(export->retractions);
    g_array_unref(export->columns);
    g_free(export->chosen);
}

Cursor *store_export(Store *store, Filter *filter, Format format, GError **error)
{
    GArray *columns = g_array_new(TRUE, FALSE, sizeof(Column));
    for (size_t i = 0; record_field_at(i); i++)
        g_array_append_vals(columns, &(Column){.name = record_field_at(i)}, 1);
    g_array_append_vals(columns, &(Column){.name = "retracted"}, 1);

    Export *export = g_new(Export, 1);
    *export = (Export){
        .cursor = {.printer = {format, format == FORMAT_CSV ? (const Column *)columns->data : NULL},
                   .start = start,
                   .append_next = append_next,
                   .clear = clear},
        .filter = filter,
        .retractions = retractions_new(),
        .columns = columns,
    };
    return cursor_open(&export->cursor, store, filter, error);
}
