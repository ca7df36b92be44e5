#include <semaphore.h>

#include "dataset/store/internal.h"

void read_retractions(Sql *sql, int64_t last_seq, Retractions *retractions)
{
    g_autoptr(SqlRows) rows =
        sql_query(sql, "SELECT seq FROM retractions WHERE seq <= ?", "i", last_seq);
    while (sql_next(sql, rows)) {
        g_autoptr(json_t) line = read_record(sql, sqlite3_column_int64(rows, 0));
        if (line)
            retractions_apply(retractions, line);
    }
}

/* With a run, also fails if the store has no record of it. */
static bool load(Store *store, Retractions *retractions, const Uuid *run, GError **error)
{
    if (!store_check_health(store, error))
        return false;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&store->reading);
    g_autofree char *text = run ? uuid_to_text(run) : NULL;
    read_retractions(store->reader, INT64_MAX, retractions);
    bool known = !run || sql_run(store->reader,
                                 "SELECT 1 FROM terms WHERE key = 'run' AND value = ?", "s", text);
    return store_check_sql(store, store->reader, error) &&
           (known || dataset_fail(error, DATASET_NOT_FOUND, "no record is of the run %s", text));
}

json_t *store_retractions(Store *store, GError **error)
{
    g_autoptr(Retractions) retractions = retractions_new();
    return load(store, retractions, NULL, error) ? retractions_list(retractions) : NULL;
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static bool store_line(Store *store, const json_t *line, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_json(text, line);
    sem_t done;
    sem_init(&done, 0, 0);
    Upload upload = {.done = post, .data = &done};
    store_submit(store, &upload, text->str, text->len);
    while (sem_wait(&done) != 0)
        continue;
    sem_destroy(&done);
    bool stored = !upload.error;
    if (!stored)
        g_propagate_error(error, g_steal_pointer(&upload.error));
    upload_clear(&upload);
    return stored;
}

bool store_retract(Store *store, const Uuid *run, bool retract, const char *reason, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&store->retracting);
    g_autoptr(Retractions) retractions = retractions_new();
    if (!load(store, retractions, run, error))
        return false;
    g_autoptr(json_t) line = retractions_next_line(retractions, run, retract, reason);
    if (!record_check(line, error))
        return false;
    if (!g_strcmp0(retractions_reason(retractions, run), retract ? reason : NULL))
        return true;
    return store_line(store, line, error);
}
