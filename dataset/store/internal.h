#pragma once

#include "dataset/filter.h"
#include "dataset/retractions.h"
#include "dataset/store/batch.h"
#include "dataset/store/files.h"
#include "dataset/store/store.h"

typedef struct Index Index;

typedef struct {
    GThread *thread;
    GMutex lock;
    GCond changed;
    bool running;
    int64_t earliest_time; /* of the next verification, on the monotonic clock */
} Verifier;

struct Store {
    StoreFiles files;
    char
        *damage; /* the error message, set once and atomically; nullptr while the store is intact */
    Verifier verifier;
    _Atomic bool closing;

    Sql *writer; /* the writing thread's alone, like `index` */
    Index *index;
    GThread *thread;
    GAsyncQueue *uploads;
    _Atomic uint64_t line_count, commit_count;
    _Atomic bool failing;

    /* Readers take turns, a piece at a time, which also bounds their memory. */
    Sql *reader;
    GMutex reading;

    /* Each admits one request at a time to work that takes much memory or disk space. */
    GMutex parsing, retracting, copying, aggregating;
    size_t peak_heap_bytes; /* during the query that holds `aggregating` */
};

void writer_start(Store *store);
void writer_stop(Store *store);

/* Verifies the store once, and then from time to time in a thread of its own. */
void verifier_start(Store *store);
void verifier_stop(Store *store);

void store_mark_damaged(Store *store, const char *cause);

/* Fails if the store is known to be damaged, or if its files were deleted or replaced. */
bool store_check_health(Store *store, GError **error);

/* As sql_check, but corruption also marks the store as damaged. */
bool store_check_sql(Store *store, Sql *sql, GError **error);

/* Checks the structure and every checksum of the store's database file, or of a copy of it. */
bool store_verify_file(Store *store, const char *path, GError **error);

void backup_remove_partial(const Store *store);

/* Rebuilds the index if this build lays it out otherwise. Errors are left with `sql`. */
Index *index_open(Sql *sql);
void index_free(Index *index);

/* Call this after a transaction is rolled back. */
void index_forget(Index *index);

/* The line that has this id, or 0. */
int64_t index_seq_of(Index *index, const Uuid *id);
void index_line(Index *index, int64_t seq, const Line *line);

/* The series or context with these terms, or 0. */
int64_t index_find(Sql *sql, Scope scope, GBytes *terms);

/* Checks that each line has an intact entry. Errors are left with `sql`. */
void index_verify(Sql *sql);

uint64_t compute_line_checksum(const char *text, size_t length, uint64_t digest);

/* Each function that reads verifies a digest or a checksum, and leaves a mismatch with `sql`. */
json_t *read_record(Sql *sql, int64_t seq);
json_t *read_record_and_line(Sql *sql, int64_t seq, GString *line);
void append_verified_line(Sql *sql, int64_t seq, GString *out); /* without parsing it */
bool read_point(Sql *sql, SqlRows *rows, Point *point); /* from series, context, seq, point */
GBytes *read_terms(Sql *sql, SqlRows *rows);            /* from terms, digest */
GBytes *read_series(Sql *sql, int64_t id);              /* its terms, or NULL */
int64_t read_last_seq(Sql *sql);
void read_retractions(Sql *sql, int64_t last_seq, Retractions *retractions);

/* The points of one series in one context, or in all if that is 0; or else one recent point. */
typedef struct {
    int64_t series, context;
    int64_t recent; /* its line, or 0 */
} Range;

typedef struct {
    Sql *sql;
    const Filter *filter;
    int64_t last_seq, last_filed; /* the lines between them were recent when it was made */
    GArray *ranges;               /* in order of series */
    Point *recent;                /* by line, from the first of those */
} Selection;

void selection_clear(Selection *selection);

/* Finds the ranges that can hold what the filter admits. */
void selection_find(Selection *selection);

typedef void PointVisitor(int64_t seq, int64_t context, const Point *point, void *data);

/* Visits the points of a range that the filter admits. */
void selection_visit(const Selection *selection, Range range, PointVisitor *visit, void *data);
