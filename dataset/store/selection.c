/* Finds what a filter admits through the index, so that the cost follows what matches. */
#include "dataset/store/internal.h"
#include "dataset/store/scratch.h"

static int by_id(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static int by_range(const void *a, const void *b)
{
    const Range *x = a, *y = b;
    return x->series != y->series ? by_id(&x->series, &y->series) : by_id(&x->context, &y->context);
}

static void append_ids(Sql *sql, SqlRows *query, GArray *ids)
{
    g_autoptr(SqlRows) rows = query;
    while (sql_next(sql, rows))
        g_array_append_vals(ids, &(int64_t){sqlite3_column_int64(rows, 0)}, 1);
}

static void append_context_of(Sql *sql, const char *record_id, GArray *ids)
{
    Uuid id;
    if (!uuid_from_text(record_id, &id))
        return;
    int64_t seq = sql_run(
        sql, "SELECT seq FROM ids WHERE id = ?1 UNION ALL SELECT seq FROM recent WHERE id = ?1",
        "b", &id, sizeof id);
    g_autoptr(json_t) record = seq ? read_record(sql, seq) : NULL;
    if (!record)
        return;
    g_autoptr(GBytes) terms = context_terms(record);
    g_array_append_vals(ids, &(int64_t){index_find(sql, SCOPE_CONTEXT, terms)}, 1);
}

static bool holds(const GArray *ids, int64_t id)
{
    return ids->len && bsearch(&id, ids->data, ids->len, sizeof id, by_id);
}

/* Narrows a sorted set of owners to those that meet the condition. NULL stands for all. */
static GArray *narrow(Sql *sql, GArray *so_far, const Condition *condition)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < condition->texts->len; i++) {
        const char *text = condition->texts->pdata[i];
        if (condition->scope == SCOPE_RECORD)
            append_context_of(sql, text, ids);
        else
            append_ids(sql,
                       sql_query(sql, "SELECT owner FROM terms WHERE key = ? AND value = ?", "ss",
                                 condition->path, text),
                       ids);
    }
    g_array_sort(ids, by_id);
    int64_t *all = (int64_t *)ids->data;
    guint kept = 0;
    for (guint i = 0; i < ids->len; i++) {
        if ((!kept || all[kept - 1] != all[i]) && (!so_far || holds(so_far, all[i])))
            all[kept++] = all[i];
    }
    if (so_far)
        g_array_unref(so_far);
    return g_array_set_size(ids, kept);
}

static GArray *owners_admitted(const Selection *selection, Scope scope)
{
    GArray *ids = NULL;
    for (guint i = 0; i < selection->filter->conditions->len; i++) {
        const Condition *condition = selection->filter->conditions->pdata[i];
        if (condition->scope == scope ||
            (scope == SCOPE_CONTEXT && g_str_equal(condition->path, "id")))
            ids = narrow(selection->sql, ids, condition);
    }
    return ids;
}

static void add_ranges(Selection *selection, int64_t context, const GArray *admitted)
{
    Sql *sql = selection->sql;
    g_autoptr(SqlRows) rows =
        context ? sql_query(sql, "SELECT series FROM members WHERE context = ?", "i", context)
                : sql_query(sql, "SELECT id FROM series", "");
    while (sql_next(sql, rows)) {
        Range range = {sqlite3_column_int64(rows, 0), context};
        if (!admitted || holds(admitted, range.series))
            g_array_append_val(selection->ranges, range);
    }
}

/* They are copied, since they may be filed before they are visited. */
static void add_recent(Selection *selection, const GArray *series, const GArray *contexts)
{
    Sql *sql = selection->sql;
    int64_t first = sql_run(sql, "SELECT min(seq) FROM recent", "");
    if (first < 0 || first > selection->last_seq) {
        sql_fail_corrupt(sql, "the index has an entry for a missing line");
        return;
    }
    selection->last_filed = first ? first - 1 : selection->last_seq;
    selection->recent = g_new(Point, selection->last_seq - selection->last_filed);
    g_autoptr(SqlRows) rows =
        sql_query(sql, "SELECT series, context, seq, point FROM recent WHERE series AND seq <= ?",
                  "i", selection->last_seq);
    while (sql_next(sql, rows)) {
        Range range = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                       sqlite3_column_int64(rows, 2)};
        if (range.recent >= first && range.recent <= selection->last_seq &&
            (!series || holds(series, range.series)) &&
            (!contexts || holds(contexts, range.context)) &&
            read_point(sql, rows, &selection->recent[range.recent - first]))
            g_array_append_val(selection->ranges, range);
    }
}

void selection_find(Selection *selection)
{
    selection->last_seq = read_last_seq(selection->sql);
    selection->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    g_autoptr(GArray) series = owners_admitted(selection, SCOPE_SERIES);
    g_autoptr(GArray) contexts = owners_admitted(selection, SCOPE_CONTEXT);
    if (contexts) {
        for (guint i = 0; i < contexts->len; i++) {
            if (g_array_index(contexts, int64_t, i))
                add_ranges(selection, g_array_index(contexts, int64_t, i), series);
        }
    } else if (series) {
        for (guint i = 0; i < series->len; i++)
            g_array_append_vals(selection->ranges, &(Range){g_array_index(series, int64_t, i)}, 1);
    } else {
        add_ranges(selection, 0, NULL);
    }
    add_recent(selection, series, contexts);
    g_array_sort(selection->ranges, by_range);
}

void selection_clear(Selection *selection)
{
    g_clear_pointer(&selection->ranges, g_array_unref);
    g_clear_pointer(&selection->recent, g_free);
}

static bool admits(const Selection *selection, int64_t seq, const Point *point)
{
    if (!filter_admits_point(selection->filter, point))
        return false;
    if (!filter_has_scope(selection->filter, SCOPE_RECORD))
        return true;
    Scratch scratch;
    scratch_begin(&scratch);
    json_t *record = read_record(selection->sql, seq);
    bool admitted = record && filter_admits_record(selection->filter, record);
    scratch_end(&scratch, record);
    return admitted;
}

void selection_visit(const Selection *selection, Range range, PointVisitor *visit, void *data)
{
    if (range.recent) {
        const Point *point = &selection->recent[range.recent - selection->last_filed - 1];
        if (admits(selection, range.recent, point))
            visit(range.recent, range.context, point, data);
        return;
    }
    Sql *sql = selection->sql;
    g_autoptr(SqlRows) rows =
        sql_query(sql,
                  "SELECT series, context, seq, point FROM points"
                  " WHERE series = ? AND context BETWEEN ? AND ?",
                  "iii", range.series, range.context, range.context ? range.context : INT64_MAX);
    for (Point point; sql_next(sql, rows) && read_point(sql, rows, &point);) {
        int64_t seq = sqlite3_column_int64(rows, 2);
        if (seq <= selection->last_filed && admits(selection, seq, &point))
            visit(seq, sqlite3_column_int64(rows, 1), &point, data);
    }
}
