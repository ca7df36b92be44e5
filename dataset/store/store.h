/* A dataset on disk. Any thread may call these. The file's format is described in open.c. */
#pragma once

#include "dataset/format.h"
#include "dataset/spool.h"
#include "dataset/view.h"

typedef struct Store Store;

/* A text of up to this many bytes is checked in well under a millisecond, and waits for no other.
 */
enum { SMALL_UPLOAD = 16 * 1024 };

typedef struct {
    void (*done)(void *data);
    void *data;

    size_t stored, duplicates;
    GError *error;
    size_t line; /* at fault, or 0 */

    struct Batch *batch;
} Upload;

typedef struct {
    uint64_t lines, commits;
    bool writable; /* false after a failed commit, until one succeeds */
    bool intact;
} StoreState;

/* Creates the directory if need be, and verifies the store. Fails if another process has it open.
 */
Store *store_open(const char *directory, GError **error);
void store_close(Store *store);

/* Stores one record or JSON Lines, all or none. `upload->done` is called once they are on disk or
 * refused, from any thread and perhaps at once; `text` must last until then. */
void store_submit(Store *store, Upload *upload, const char *text, size_t length);
void upload_clear(Upload *upload);

/* Retracts a run or restores it. Asking for what already holds stores nothing. */
bool store_retract(Store *store, const Uuid *run, bool retract, const char *reason, GError **error);
json_t *store_retractions(Store *store, GError **error);

/* A descriptor of a consistent, verified copy, which vanishes when it is closed; or -1. */
int store_backup(Store *store, GError **error);

StoreState store_state(Store *store);

/* Fails if the store is damaged. Starts a verification if one is due, and waits briefly for it. */
bool store_probe_health(Store *store, GError **error);

/* A spool that overflows into the store's directory. */
Spool *store_create_spool(const Store *store, size_t memory_limit);

/* An answer, read in pieces. It shows the dataset as it was when the cursor was made, and holds
 * no transaction between pieces. */
typedef struct Cursor Cursor;
typedef struct Filter Filter;

/* These take over the view or filter, and write the whole answer to `spool`. They run one at a
 * time, so that memory use depends neither on the number of clients nor on how fast those read. */
bool store_view(Store *store, View *view, Format format, Spool *spool, GError **error);
bool store_values(Store *store, Filter *filter, Format format, Spool *spool, GError **error);

/* Takes over the filter. Records as FORMAT_JSON are JSON Lines. */
Cursor *store_export(Store *store, Filter *filter, Format format, GError **error);

/* The lines that still match their digests, as JSON Lines. Works on a damaged store. */
Cursor *store_salvage(Store *store, GError **error);

/* Leaves only the last lines of an export that has not been read yet. */
void store_export_keep_last(Cursor *export, uint64_t count);

/* Appends a few hundred kilobytes, and says whether that was the last. */
bool cursor_read(Cursor *cursor, GString *out, bool *ended, GError **error);
void cursor_free(Cursor *cursor);
