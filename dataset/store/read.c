/* Reads single lines and series, verifying each. */
#include "dataset/store/internal.h"

static void fail_line(Sql *sql, int64_t seq)
{
    sql_fail_corrupt(sql, "line %lld is missing or does not match its digest", (long long)seq);
}

json_t *read_record_and_line(Sql *sql, int64_t seq, GString *line)
{
    g_autoptr(SqlRows) rows =
        sql_query(sql, "SELECT line, digest FROM records WHERE seq = ?", "i", seq);
    if (sql_next(sql, rows)) {
        const char *text = sqlite3_column_blob(rows, 0);
        int length = sqlite3_column_bytes(rows, 0);
        g_autoptr(json_t) record = json_loadb(text, (size_t)length, 0, nullptr);
        if (record && value_digest(record) == (uint64_t)sqlite3_column_int64(rows, 1)) {
            if (line)
                g_string_append_len(line, text, length);
            return g_steal_pointer(&record);
        }
    }
    fail_line(sql, seq);
    return nullptr;
}

json_t *read_record(Sql *sql, int64_t seq)
{
    return read_record_and_line(sql, seq, nullptr);
}

uint64_t compute_line_checksum(const char *text, size_t length, uint64_t digest)
{
    return digest_mix(digest_bytes(text, length), digest);
}

void append_verified_line(Sql *sql, int64_t seq, GString *out)
{
    g_autoptr(SqlRows) rows =
        sql_query(sql,
                  "SELECT line, digest, coalesce((SELECT checksum FROM checksums WHERE seq = ?1),"
                  "                              (SELECT checksum FROM recent WHERE seq = ?1))"
                  "    FROM records WHERE seq = ?1",
                  "i", seq);
    if (sql_next(sql, rows)) {
        const char *text = sqlite3_column_blob(rows, 0);
        int length = sqlite3_column_bytes(rows, 0);
        uint64_t digest = (uint64_t)sqlite3_column_int64(rows, 1);
        if (length && compute_line_checksum(text, (size_t)length, digest) ==
                          (uint64_t)sqlite3_column_int64(rows, 2)) {
            g_string_append_c(g_string_append_len(out, text, length), '\n');
            return;
        }
    }
    fail_line(sql, seq);
}

GBytes *read_terms(Sql *sql, SqlRows *rows)
{
    const char *terms = sqlite3_column_blob(rows, 0);
    size_t length = (size_t)sqlite3_column_bytes(rows, 0);
    if (length && digest_bytes(terms, length) == (uint64_t)sqlite3_column_int64(rows, 1))
        return g_bytes_new(terms, length);
    sql_fail_corrupt(sql, "an index entry does not match its digest");
    return nullptr;
}

GBytes *read_series(Sql *sql, int64_t id)
{
    g_autoptr(SqlRows) rows =
        sql_query(sql, "SELECT terms, digest FROM series WHERE id = ?", "i", id);
    if (sql_next(sql, rows))
        return read_terms(sql, rows);
    sql_fail_corrupt(sql, "series %lld is missing from the index", (long long)id);
    return nullptr;
}

int64_t read_last_seq(Sql *sql)
{
    return sql_run(sql, "SELECT max(seq) FROM records", "");
}
