#include "dataset/store/sql.h"

#include <string.h>

static void note(Sql *sql, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE || sql->error)
        return;
    sql->code = code;
    dataset_fail(&sql->error, DATASET_UNAVAILABLE, "%s", sqlite3_errmsg(sql->handle));
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* unix-excl locks out other processes, and keeps the log's index in our own memory instead of a
 * shared mapping, which a network file system would not keep coherent. */
Sql *sql_open(const char *path)
{
    Sql *sql = g_new0(Sql, 1);
    sql->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    note(sql, sqlite3_open_v2(path, &sql->handle, flags, "unix-excl"));
    sql_script(sql, "PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = 1000");
    return sql;
}

void sql_close(Sql *sql)
{
    g_hash_table_unref(sql->statements);
    sqlite3_close(sql->handle);
    g_clear_error(&sql->error);
    g_free(sql);
}

bool sql_check(Sql *sql, GError **error)
{
    if (!sql->error)
        return true;
    if (sql->handle && !sqlite3_get_autocommit(sql->handle))
        sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
    sql->code = SQLITE_OK;
    g_propagate_error(error, g_steal_pointer(&sql->error));
    return false;
}

bool sql_fail_corrupt(Sql *sql, const char *format, ...)
{
    if (sql->error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    sql->error = g_error_new_valist(DATASET_ERROR, DATASET_UNAVAILABLE, format, arguments);
    va_end(arguments);
    sql->code = SQLITE_CORRUPT;
    return false;
}

bool sql_is_corrupt(const Sql *sql)
{
    return sql->error && (sql->code == SQLITE_CORRUPT || sql->code == SQLITE_NOTADB);
}

void sql_keep_log(Sql *sql)
{
    if (sql->handle)
        sqlite3_db_config(sql->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void sql_script(Sql *sql, const char *script)
{
    if (!sql->error)
        note(sql, sqlite3_exec(sql->handle, script, NULL, NULL, NULL));
}

static int bind(SqlRows *rows, int index, char type, va_list *arguments)
{
    if (type == 'i')
        return sqlite3_bind_int64(rows, index, va_arg(*arguments, int64_t));
    const void *bytes = va_arg(*arguments, const void *);
    int length = type == 's' ? -1 : (int)va_arg(*arguments, size_t);
    return type == 'b' ? sqlite3_bind_blob(rows, index, bytes, length, SQLITE_STATIC)
                       : sqlite3_bind_text(rows, index, bytes, length, SQLITE_STATIC);
}

static SqlRows *prepare(Sql *sql, const char *text, const char *types, va_list *arguments)
{
    if (sql->error)
        return NULL;
    SqlRows *rows = g_hash_table_lookup(sql->statements, text);
    if (!rows) {
        note(sql,
             sqlite3_prepare_v3(sql->handle, text, -1, SQLITE_PREPARE_PERSISTENT, &rows, NULL));
        g_hash_table_insert(sql->statements, (char *)text, rows);
    }
    for (int i = 0; rows && types[i]; i++)
        note(sql, bind(rows, i + 1, types[i], arguments));
    return rows;
}

SqlRows *sql_query(Sql *sql, const char *text, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    SqlRows *rows = prepare(sql, text, types, &arguments);
    va_end(arguments);
    return rows;
}

bool sql_next(Sql *sql, SqlRows *rows)
{
    if (sql->error)
        return false;
    int code = sqlite3_step(rows);
    note(sql, code);
    return code == SQLITE_ROW;
}

bool sql_blob(Sql *sql, SqlRows *rows, int column, void *bytes, size_t size)
{
    const void *blob = sqlite3_column_blob(rows, column);
    if ((size_t)sqlite3_column_bytes(rows, column) != size)
        return sql_fail_corrupt(sql, "an index entry has the wrong size");
    memcpy(bytes, blob, size);
    return true;
}

int64_t sql_run(Sql *sql, const char *text, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    g_autoptr(SqlRows) rows = prepare(sql, text, types, &arguments);
    va_end(arguments);
    return sql_next(sql, rows) ? sqlite3_column_int64(rows, 0) : 0;
}
