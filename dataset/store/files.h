/* Ties the database file to its write-ahead log, and both to their paths.
 *
 * SQLite replays any log that it finds beside a database file, even one that was written for a file
 * that has since been replaced by a backup. So each start writes a random generation number into
 * the database header (as its schema version) and into a file beside the log. A log is stale if the
 * two differ, or if the header says that the database uses no log, as a backup's does. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "dataset/store/sql.h"

typedef struct {
    char *directory, *database_path, *log_path, *generation_path;
    int database_file;   /* closing it drops the process's locks, so it outlives every connection */
    uint32_t generation; /* 0 if none could be written */
    struct stat database_identity, log_identity;
} StoreFiles;

void store_files_init(StoreFiles *files, const char *directory);

/* Call this after closing every connection. */
void store_files_clear(StoreFiles *files);

/* Creates the database file if need be. */
[[nodiscard]] bool store_files_open(StoreFiles *files, GError **error);

/* Whether an existing log was written for another database file. */
bool store_files_has_stale_log(const StoreFiles *files);
[[nodiscard]] bool store_files_move_log_aside(const StoreFiles *files, GError **error);

/* The schema may change only between these two calls. The second also checkpoints the log. */
[[nodiscard]] bool store_files_end_generation(const StoreFiles *files, GError **error);
void store_files_begin_generation(StoreFiles *files, Sql *writer);

/* Whether another program has written a different database into the open file. */
bool store_files_is_overwritten(const StoreFiles *files);

/* The path that no longer holds the file that the store opened, or nullptr. */
const char *store_files_find_replaced(const StoreFiles *files);

/* Sets the header of a closed copy to say that it uses no log. */
[[nodiscard]] bool mark_as_backup(const char *path, GError **error);
