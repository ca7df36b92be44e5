/* The store is one SQLite file, offbench.sqlite, with its write-ahead log beside it: see files.h.
 *
 * `application_id` marks it as ours and `user_version` is its format. The table `records` is the
 * dataset: each line as it was sent, numbered from 1 without gaps, and never changed or deleted.
 * So whatever has `seq` up to some number is a snapshot, with no transaction held. Every other
 * table is an index, written in the same transaction and rebuilt at will: see index.c.
 */
#include <errno.h>

#include "dataset/store/internal.h"
#include "dataset/store/scratch.h"

#define APPLICATION_ID 1868981858 /* "offb" */
#define STORE_FORMAT 1

// clang-format off
static const char schema[] =
    "BEGIN;"
    "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID) ";"
    "PRAGMA user_version = " G_STRINGIFY(STORE_FORMAT) ";"
    "CREATE TABLE records (seq INTEGER PRIMARY KEY, id BLOB NOT NULL, digest INTEGER NOT NULL,"
    "                      line TEXT NOT NULL);"
    "CREATE TABLE layout (version INTEGER NOT NULL);"
    "COMMIT";
// clang-format on

static const char writer_settings[] = "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA secure_delete = OFF;"
                                      "PRAGMA cache_size = -16384;"
                                      "PRAGMA wal_autocheckpoint = 8192;"
                                      "PRAGMA journal_size_limit = 67108864";

static bool check_format(Sql *sql, bool *empty, GError **error)
{
    int64_t application = sql_run(sql, "PRAGMA application_id", "");
    int64_t format = sql_run(sql, "PRAGMA user_version", "");
    *empty = !application && !sql_run(sql, "SELECT count(*) FROM sqlite_schema", "");
    if (sql->code == SQLITE_BUSY)
        return dataset_fail(error, DATASET_UNAVAILABLE, "another collector is using it");
    if (!sql_check(sql, error))
        return false;
    if (!*empty && application != APPLICATION_ID)
        return dataset_fail(error, DATASET_INVALID, "is not an offbench store");
    if (format > STORE_FORMAT)
        return dataset_fail(
            error, DATASET_INVALID,
            "has format %d, and this collector knows only up to %d; use a newer one", (int)format,
            STORE_FORMAT);
    if (sqlite3_db_readonly(sql->handle, "main"))
        return dataset_fail(error, DATASET_UNAVAILABLE, "cannot be written by this user");
    return true;
}

static bool open_writer(Store *store, bool *empty, GError **error)
{
    StoreFiles *files = &store->files;
    bool had_log = g_file_test(files->log_path, G_FILE_TEST_EXISTS);
    if (!store_files_open(files, error))
        return false;
    store->writer = sql_open(files->database_path);
    sql_run(store->writer, "PRAGMA application_id", ""); /* takes the lock */
    if (had_log && store->writer->code != SQLITE_BUSY && store_files_has_stale_log(files)) {
        sql_keep_log(store->writer);
        if (!store_files_move_log_aside(files, error))
            return false;
        sql_close(store->writer);
        store->writer = sql_open(files->database_path);
        had_log = false;
    }
    if (check_format(store->writer, empty, error))
        return true;
    if (had_log)
        sql_keep_log(store->writer); /* the file must stay as it is */
    return false;
}

static bool prepare_file(Store *store, GError **error)
{
    bool empty;
    if (!open_writer(store, &empty, error) || !store_files_end_generation(&store->files, error))
        return false;
    Sql *sql = store->writer;
    sql_script(sql, writer_settings);
    if (empty)
        sql_script(sql, schema);
    store->index = index_open(sql);
    store->line_count = (uint64_t)read_last_seq(sql);
    /* A damaged store opens, so that its records can be salvaged. */
    bool corrupt = sql_is_corrupt(sql);
    if (corrupt)
        store_mark_damaged(store, sql->error->message);
    if (!sql_check(sql, corrupt ? nullptr : error) && !corrupt)
        return false;
    store_files_begin_generation(&store->files, sql);

    store->reader = sql_open(store->files.database_path);
    sql_script(store->reader, "PRAGMA query_only = ON; PRAGMA cache_size = -4096");
    return sql_check(store->reader, error);
}

Store *store_open(const char *directory, GError **error)
{
    if (g_mkdir_with_parents(directory, 0770) != 0) {
        dataset_fail(error, DATASET_UNAVAILABLE, "%s: %s", directory, g_strerror(errno));
        return NULL;
    }
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which would take a lock for each allocation */
    scratch_install();
    Store *store = g_new0(Store, 1);
    store_files_init(&store->files, directory);
    if (!prepare_file(store, error)) {
        g_prefix_error(error, "%s: ", store->files.database_path);
        store_close(store);
        return NULL;
    }
    backup_remove_partial(store);
    verifier_start(store);
    writer_start(store);
    return store;
}

void store_close(Store *store)
{
    if (store->thread) {
        writer_stop(store);
        verifier_stop(store);
    }
    if (store_files_is_overwritten(&store->files))
        sql_keep_log(store->writer);
    g_clear_pointer(&store->index, index_free);
    g_clear_pointer(&store->reader, sql_close);
    g_clear_pointer(&store->writer, sql_close);
    store_files_clear(&store->files);
    g_free(store->damage);
    g_free(store);
}

StoreState store_state(Store *store)
{
    bool intact = store_check_health(store, nullptr);
    return (StoreState){store->line_count, store->commit_count, intact && !store->failing, intact};
}

Spool *store_create_spool(const Store *store, size_t memory_limit)
{
    return spool_new(store->files.directory, memory_limit);
}
