/* Finds damage, and remembers it: a damaged store serves nothing but store_salvage. */
#include "dataset/store/internal.h"
#include "dataset/text.h"

enum {
    IDLE_RATIO = 100, /* the minimum pause after a verification, over its duration */
    BACKGROUND_PAUSE_SECONDS = 60,
    PROBE_WAIT_SECONDS = 2,
    INSTRUCTIONS_BETWEEN_CHECKS = 10000,
};

void store_mark_damaged(Store *store, const char *cause)
{
    char *message = g_strdup_printf(
        "the store is damaged: %s; restore a backup, or save GET /api/v1/salvage", cause);
    if (g_atomic_pointer_compare_and_exchange(&store->damage, nullptr, message))
        log_error("offbench-collector", "%s", message);
    else
        g_free(message);
}

bool store_check_health(Store *store, GError **error)
{
    const char *replaced_path = store_files_find_replaced(&store->files);
    if (replaced_path) {
        g_autofree char *name = g_path_get_basename(replaced_path);
        g_autofree char *cause = g_strdup_printf("%s was deleted or replaced while in use", name);
        store_mark_damaged(store, cause);
    }
    const char *damage = g_atomic_pointer_get(&store->damage);
    return !damage || dataset_fail(error, DATASET_UNAVAILABLE, "%s", damage);
}

bool store_check_sql(Store *store, Sql *sql, GError **error)
{
    if (!sql_is_corrupt(sql))
        return sql_check(sql, error);
    store_mark_damaged(store, sql->error->message);
    sql_check(sql, nullptr);
    return store_check_health(store, error);
}

static void verify_structure(Sql *sql)
{
    g_autoptr(SqlRows) rows = sql_query(sql, "PRAGMA integrity_check(1)", "");
    if (!sql_next(sql, rows))
        return;
    g_autofree char *result = g_strdup((const char *)sqlite3_column_text(rows, 0));
    if (g_strcmp0(result, "ok"))
        sql_fail_corrupt(sql, "%s", g_strdelimit(result, "\n", ' '));
}

static int is_closing(void *store)
{
    return ((Store *)store)->closing;
}

bool store_verify_file(Store *store, const char *path, GError **error)
{
    /* A new connection has no cached pages. */
    g_autoptr(Sql) sql = sql_open(path);
    if (sql->handle)
        sqlite3_progress_handler(sql->handle, INSTRUCTIONS_BETWEEN_CHECKS, is_closing, store);
    sql_script(sql, "PRAGMA query_only = ON; BEGIN");
    verify_structure(sql);
    g_autoptr(GString) line = g_string_new(nullptr);
    for (int64_t seq = 1, last = read_last_seq(sql); seq <= last && !sql->error; seq++)
        append_verified_line(sql, seq, g_string_truncate(line, 0));
    index_verify(sql);
    sql_script(sql, "COMMIT");
    return store_check_sql(store, sql, error);
}

/* Returns the earliest time for the next verification. */
static int64_t verify_store(Store *store)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(GError) error = nullptr;
    if (store_check_health(store, nullptr) &&
        !store_verify_file(store, store->files.database_path, &error) && !store->closing &&
        store_check_health(store, nullptr))
        log_error("offbench-collector", "the store could not be verified: %s", error->message);
    int64_t end = g_get_monotonic_time();
    return end + IDLE_RATIO * (end - start);
}

static void *run_verifier(void *data)
{
    Store *store = data;
    Verifier *verifier = &store->verifier;
    g_mutex_lock(&verifier->lock);
    while (!store->closing) {
        int64_t deadline = verifier->earliest_time + BACKGROUND_PAUSE_SECONDS * G_TIME_SPAN_SECOND;
        if (!verifier->running && g_cond_wait_until(&verifier->changed, &verifier->lock, deadline))
            continue;
        verifier->running = true;
        g_mutex_unlock(&verifier->lock);
        int64_t earliest_time = verify_store(store);
        g_mutex_lock(&verifier->lock);
        verifier->earliest_time = earliest_time;
        verifier->running = false;
        g_cond_broadcast(&verifier->changed);
    }
    g_mutex_unlock(&verifier->lock);
    return nullptr;
}

void verifier_start(Store *store)
{
    store->verifier.earliest_time = verify_store(store);
    store->verifier.thread = g_thread_new("verifier", run_verifier, store);
}

void verifier_stop(Store *store)
{
    g_mutex_lock(&store->verifier.lock);
    store->closing = true;
    g_cond_broadcast(&store->verifier.changed);
    g_mutex_unlock(&store->verifier.lock);
    g_thread_join(store->verifier.thread);
}

bool store_probe_health(Store *store, GError **error)
{
    Verifier *verifier = &store->verifier;
    int64_t now = g_get_monotonic_time(), deadline = now + PROBE_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    g_mutex_lock(&verifier->lock);
    if (!verifier->running && now >= verifier->earliest_time) {
        verifier->running = true;
        g_cond_broadcast(&verifier->changed);
        while (verifier->running &&
               g_cond_wait_until(&verifier->changed, &verifier->lock, deadline))
            continue;
    }
    g_mutex_unlock(&verifier->lock);
    return store_check_health(store, error);
}
