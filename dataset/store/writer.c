/* One thread writes. Requests that arrive while it waits for the disk share its next commit. */
#include "dataset/identity.h"
#include "dataset/store/internal.h"

static bool matches_stored_line(Sql *sql, int64_t seq, const Line *line)
{
    if (sql_run(sql, "SELECT digest FROM records WHERE seq = ?", "i", seq) == (int64_t)line->digest)
        return true;
    g_autoptr(json_t) stored = read_record(sql, seq);
    return stored && record_identity_digest(stored) == line_get_identity_digest(line);
}

/* Looks before anything is written, so that a conflict has nothing to undo. */
static bool find_duplicates(Store *store, Upload *upload)
{
    for (guint i = 0; i < upload->batch->lines->len; i++) {
        Line *line = &g_array_index(upload->batch->lines, Line, i);
        int64_t seq = index_seq_of(store->index, &line->id);
        if (!seq)
            continue;
        if (!matches_stored_line(store->writer, seq, line)) {
            upload->line = line->number;
            return line_conflict(line, &upload->error);
        }
        line->duplicate = true;
    }
    return true;
}

static void write_batch(Store *store, Upload *upload)
{
    Sql *sql = store->writer;
    if (!find_duplicates(store, upload))
        return;
    for (guint i = 0; i < upload->batch->lines->len; i++) {
        const Line *line = &g_array_index(upload->batch->lines, Line, i);
        upload->duplicates += line->duplicate;
        if (line->duplicate)
            continue;
        sql_run(sql, "INSERT INTO records (id, digest, line) VALUES (?, ?, ?)", "bit", &line->id,
                sizeof line->id, (int64_t)line->digest, line->text, line->length);
        index_line(store->index, sqlite3_last_insert_rowid(sql->handle), line);
        upload->stored++;
    }
}

/* Writes `upload` and whatever else is waiting, and lists them all in `group`. */
static size_t write_group(Store *store, Upload *upload, GPtrArray *group)
{
    size_t stored = 0;
    sql_run(store->writer, "BEGIN IMMEDIATE", "");
    do {
        write_batch(store, upload);
        stored += upload->stored;
        g_ptr_array_add(group, upload);
    } while (stored < BATCH_MAX_RECORDS && (upload = g_async_queue_try_pop(store->uploads)));
    sql_run(store->writer, "COMMIT", "");
    return stored;
}

static void *write_until_stopped(void *data)
{
    Store *store = data;
    for (Upload *first; (first = g_async_queue_pop(store->uploads))->batch;) {
        g_autoptr(GPtrArray) group = g_ptr_array_new();
        g_autoptr(GError) error = NULL;
        /* After an error the connection runs no statement. */
        store_check_health(store, &store->writer->error);
        size_t stored = write_group(store, first, group);
        /* A commit to a file that has been deleted succeeds. */
        if (!store_check_sql(store, store->writer, &error) || !store_check_health(store, &error)) {
            store->failing = true;
            index_forget(store->index);
        } else if (stored) {
            store->failing = false;
            store->line_count += stored;
            store->commit_count++;
        }
        for (guint i = 0; i < group->len; i++) {
            Upload *upload = group->pdata[i];
            if (error) {
                upload->stored = upload->duplicates = upload->line = 0;
                g_clear_error(&upload->error);
                dataset_fail(&upload->error, DATASET_UNAVAILABLE, "not stored: %s", error->message);
            }
            upload->done(upload->data);
        }
    }
    return NULL;
}

void writer_start(Store *store)
{
    store->uploads = g_async_queue_new();
    store->thread = g_thread_new("writer", write_until_stopped, store);
}

/* No request may be under way. */
void writer_stop(Store *store)
{
    static Upload stop; /* has no batch */
    g_async_queue_push(store->uploads, &stop);
    g_thread_join(store->thread);
    g_async_queue_unref(store->uploads);
}

static Batch *parse(Store *store, const char *text, size_t length, Upload *upload)
{
    /* Parsing takes many times a text's size, so large ones take turns. */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn =
        length > SMALL_UPLOAD ? g_mutex_locker_new(&store->parsing) : NULL;
    return batch_parse(text, length, &upload->line, &upload->error);
}

void store_submit(Store *store, Upload *upload, const char *text, size_t length)
{
    upload->batch = parse(store, text, length, upload);
    if (upload->batch)
        g_async_queue_push(store->uploads, upload);
    else
        upload->done(upload->data);
}

void upload_clear(Upload *upload)
{
    g_clear_pointer(&upload->batch, batch_free);
    g_clear_error(&upload->error);
}
