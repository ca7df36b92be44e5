/* An SQLite connection that keeps its statements prepared. After an error it runs nothing more
 * until sql_check has taken that error, so a sequence of steps needs only one check. */
#pragma once

#include <sqlite3.h>

#include "dataset/error.h"

typedef struct {
    sqlite3 *handle;
    GHashTable *statements;
    int code;
    GError *error;
} Sql;

Sql *sql_open(const char *path);
void sql_close(Sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sql, sql_close)

/* Rolls back any transaction that met an error. */
bool sql_check(Sql *sql, GError **error);

/* Records an error that says the file's content is wrong, unless there is one already. */
G_GNUC_PRINTF(2, 3) bool sql_fail_corrupt(Sql *sql, const char *format, ...);
bool sql_is_corrupt(const Sql *sql);

/* Keeps sql_close from moving the write-ahead log into the database file. */
void sql_keep_log(Sql *sql);

void sql_script(Sql *sql, const char *script);

typedef sqlite3_stmt SqlRows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlRows, sqlite3_reset)

/* `text` must be a literal. Each letter of `types` binds the next arguments, which must outlive the
 * rows: i an int64_t, s a string, t text and its size_t length, b bytes and their length. */
SqlRows *sql_query(Sql *sql, const char *text, const char *types, ...);
bool sql_next(Sql *sql, SqlRows *rows);

/* Copies a column of the row, which is an error unless it has just that size. */
bool sql_blob(Sql *sql, SqlRows *rows, int column, void *bytes, size_t size);

/* Runs a statement, and gives the integer that it selects, or 0. */
int64_t sql_run(Sql *sql, const char *text, const char *types, ...);
