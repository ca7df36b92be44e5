/* The index over `records`. The points of a series lie together, so a view reads one for each
 * record that it matches, and parses none. `terms` finds series and contexts by their fields,
 * `members` says which series have points in a context, and `ids` finds a line by its id.
 * `checksums` lets a line be verified without being parsed.
 *
 * Adding to those tables would write a page of each for each record. So a commit only appends
 * to `recent`, which readers scan, and its rows are filed together once there are enough. */
#include "dataset/store/internal.h"

/* Raise this with any change to the tables: a store then rebuilds its index. */
enum { INDEX_LAYOUT = 2 };

enum { RECENT_COUNT = 8192, MOST_KNOWN_BYTES = 4 << 20 };

struct Index {
    Sql *sql;
    GHashTable *recent_ids; /* those in `recent`, or NULL if they must be read again */
    GHashTable *known[2];   /* the ids of series and contexts met lately, by their terms */
    size_t known_bytes;
};

typedef struct {
    Uuid id;
    int64_t seq;
} RecentId;

typedef struct {
    Point point;
    uint64_t checksum; /* of the point and its key */
} StoredPoint;

static const char tables[] =
    "DROP TABLE IF EXISTS series; DROP TABLE IF EXISTS contexts; DROP TABLE IF EXISTS terms;"
    "DROP TABLE IF EXISTS members; DROP TABLE IF EXISTS points; DROP TABLE IF EXISTS retractions;"
    "DROP TABLE IF EXISTS ids; DROP TABLE IF EXISTS recent; DROP TABLE IF EXISTS checksums;"
    "CREATE TABLE series (id INTEGER PRIMARY KEY, digest INTEGER, terms BLOB);"
    "CREATE TABLE contexts (id INTEGER PRIMARY KEY, digest INTEGER, terms BLOB);"
    "CREATE INDEX series_by_digest ON series (digest);"
    "CREATE INDEX contexts_by_digest ON contexts (digest);"
    "CREATE TABLE terms (key TEXT, value TEXT, owner INTEGER,"
    "                    PRIMARY KEY (key, value, owner)) WITHOUT ROWID;"
    "CREATE TABLE members (context INTEGER, series INTEGER,"
    "                      PRIMARY KEY (context, series)) WITHOUT ROWID;"
    "CREATE TABLE points (series INTEGER, context INTEGER, seq INTEGER, point BLOB,"
    "                     PRIMARY KEY (series, context, seq)) WITHOUT ROWID;"
    "CREATE TABLE ids (id BLOB PRIMARY KEY, seq INTEGER) WITHOUT ROWID;"
    "CREATE TABLE recent (seq INTEGER PRIMARY KEY, series INTEGER, context INTEGER, point BLOB,"
    "                     id BLOB, checksum INTEGER);"
    "CREATE TABLE checksums (seq INTEGER PRIMARY KEY, checksum INTEGER);"
    "CREATE TABLE retractions (seq INTEGER PRIMARY KEY);"
    "DELETE FROM layout";

/* A retraction has no series. */
static const char filing[] =
    "INSERT INTO ids SELECT id, seq FROM recent ORDER BY id;"
    "INSERT INTO points SELECT series, context, seq, point FROM recent WHERE series"
    "    ORDER BY series, context, seq;"
    "INSERT OR IGNORE INTO members SELECT context, series FROM recent WHERE series;"
    "INSERT INTO checksums SELECT seq, checksum FROM recent;"
    "DELETE FROM recent";

static const struct {
    const char *find, *insert;
} owners[] = {
    [SCOPE_SERIES] = {"SELECT id FROM series WHERE digest = ? AND terms = ?",
                      "INSERT INTO series (digest, terms) VALUES (?, ?)"},
    [SCOPE_CONTEXT] = {"SELECT id FROM contexts WHERE digest = ? AND terms = ?",
                       "INSERT INTO contexts (digest, terms) VALUES (?, ?)"},
};

int64_t index_find(Sql *sql, Scope scope, GBytes *terms)
{
    size_t length;
    const char *bytes = g_bytes_get_data(terms, &length);
    return sql_run(sql, owners[scope].find, "ib", (int64_t)digest_bytes(bytes, length), bytes,
                   length);
}

static int64_t add_owner(Sql *sql, Scope scope, GBytes *terms)
{
    size_t length;
    const char *bytes = g_bytes_get_data(terms, &length);
    sql_run(sql, owners[scope].insert, "ib", (int64_t)digest_bytes(bytes, length), bytes, length);
    int64_t id = sqlite3_last_insert_rowid(sql->handle);
    for (Term term = {0}; term_next(bytes, length, &term);) {
        if (*term.key)
            sql_run(sql, "INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", "ssi", term.key,
                    term.value, id);
    }
    return id;
}

static void forget_owners(Index *index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(index->known); i++)
        g_hash_table_remove_all(index->known[i]);
    index->known_bytes = 0;
}

static int64_t find_or_add(Index *index, Scope scope, GBytes *terms)
{
    int64_t id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(index->known[scope], terms));
    if (id)
        return id;
    id = index_find(index->sql, scope, terms);
    id = id ? id : add_owner(index->sql, scope, terms);
    if (index->known_bytes > MOST_KNOWN_BYTES)
        forget_owners(index);
    index->known_bytes += g_bytes_get_size(terms);
    g_hash_table_insert(index->known[scope], g_bytes_ref(terms), GSIZE_TO_POINTER(id));
    return id;
}

static void note_recent(GHashTable *ids, const Uuid *id, int64_t seq)
{
    g_hash_table_add(ids, g_memdup2(&(RecentId){*id, seq}, sizeof(RecentId)));
}

static GHashTable *recent_ids(Index *index)
{
    if (index->recent_ids)
        return index->recent_ids;
    index->recent_ids = g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL);
    g_autoptr(SqlRows) rows = sql_query(index->sql, "SELECT id, seq FROM recent", "");
    for (Uuid id; sql_next(index->sql, rows) && sql_blob(index->sql, rows, 0, &id, sizeof id);)
        note_recent(index->recent_ids, &id, sqlite3_column_int64(rows, 1));
    return index->recent_ids;
}

void index_forget(Index *index)
{
    g_clear_pointer(&index->recent_ids, g_hash_table_unref);
    forget_owners(index);
}

int64_t index_seq_of(Index *index, const Uuid *id)
{
    const RecentId *recent = g_hash_table_lookup(recent_ids(index), id);
    return recent ? recent->seq
                  : sql_run(index->sql, "SELECT seq FROM ids WHERE id = ?", "b", id, sizeof *id);
}

static uint64_t compute_point_checksum(const Point *point, int64_t series, int64_t context,
                                       int64_t seq)
{
    const int64_t key[] = {series, context, seq};
    return digest_mix(digest_bytes(point, sizeof *point), digest_bytes(key, sizeof key));
}

bool read_point(Sql *sql, SqlRows *rows, Point *point)
{
    StoredPoint stored;
    if (!sql_blob(sql, rows, 3, &stored, sizeof stored))
        return false;
    *point = stored.point;
    int64_t seq = sqlite3_column_int64(rows, 2);
    return stored.checksum == compute_point_checksum(&stored.point, sqlite3_column_int64(rows, 0),
                                                     sqlite3_column_int64(rows, 1), seq) ||
           sql_fail_corrupt(sql, "the index entry of line %lld does not match its checksum",
                            (long long)seq);
}

void index_verify(Sql *sql)
{
    int64_t entry_count = sql_run(sql, "SELECT count(*) FROM retractions", "");
    g_autoptr(SqlRows) points =
        sql_query(sql,
                  "SELECT series, context, seq, point FROM points UNION ALL "
                  "SELECT series, context, seq, point FROM recent WHERE series",
                  "");
    for (Point point; sql_next(sql, points) && read_point(sql, points, &point);)
        entry_count++;
    int64_t line_count = read_last_seq(sql);
    if (entry_count != line_count)
        sql_fail_corrupt(sql, "the index has %lld entries for %lld lines", (long long)entry_count,
                         (long long)line_count);
    g_autoptr(SqlRows) owner_rows = sql_query(
        sql, "SELECT terms, digest FROM series UNION ALL SELECT terms, digest FROM contexts", "");
    while (sql_next(sql, owner_rows))
        g_bytes_unref(read_terms(sql, owner_rows));
}

void index_line(Index *index, int64_t seq, const Line *line)
{
    Sql *sql = index->sql;
    int64_t series = line->retraction ? 0 : find_or_add(index, SCOPE_SERIES, line->series);
    int64_t context = line->retraction ? 0 : find_or_add(index, SCOPE_CONTEXT, line->context);
    if (line->retraction)
        sql_run(sql, "INSERT INTO retractions VALUES (?)", "i", seq);
    note_recent(recent_ids(index), &line->id, seq);
    StoredPoint stored = {.point = line->point};
    stored.checksum = compute_point_checksum(&stored.point, series, context, seq);
    sql_run(sql, "INSERT INTO recent VALUES (?, ?, ?, ?, ?, ?)", "iiibbi", seq, series, context,
            &stored, sizeof stored, &line->id, sizeof line->id,
            (int64_t)compute_line_checksum(line->text, line->length, line->digest));
    if (seq % RECENT_COUNT == 0) {
        sql_script(sql, filing);
        g_hash_table_remove_all(index->recent_ids);
    }
}

static void rebuild(Index *index, int64_t layout)
{
    Sql *sql = index->sql;
    sql_script(sql, "BEGIN");
    sql_script(sql, tables);
    g_autoptr(GString) text = g_string_new(nullptr);
    for (int64_t seq = 1, last = read_last_seq(sql); seq <= last; seq++) {
        g_autoptr(json_t) record = read_record_and_line(sql, seq, g_string_truncate(text, 0));
        if (!record)
            break;
        Line line = {.text = text->str, .length = text->len};
        line_describe(&line, record);
        index_line(index, seq, &line);
        line_clear(&line);
    }
    sql_run(sql, "INSERT INTO layout VALUES (?)", "i", layout);
    sql_script(sql, "COMMIT");
}

Index *index_open(Sql *sql)
{
    const int32_t shape[] = {INDEX_LAYOUT, SERIES_LAYOUT, FIELD_COUNT, sizeof(Point), G_BYTE_ORDER};
    const int64_t layout = (int64_t)digest_bytes(shape, sizeof shape);
    Index *index =
        g_memdup2(&(Index){sql, .known = {terms_table_new(), terms_table_new()}}, sizeof(Index));
    if (sql_run(sql, "SELECT version FROM layout", "") != layout)
        rebuild(index, layout);
    return index;
}

void index_free(Index *index)
{
    index_forget(index);
    for (size_t i = 0; i < G_N_ELEMENTS(index->known); i++)
        g_hash_table_unref(index->known[i]);
    g_free(index);
}
