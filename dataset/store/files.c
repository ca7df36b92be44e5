#include "dataset/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "dataset/text.h"

/* Offsets and values in the database header: https://sqlite.org/fileformat2.html */
enum { FILE_VERSIONS_OFFSET = 18, SCHEMA_VERSION_OFFSET = 40, ROLLBACK_JOURNAL_VERSION = 1 };

static bool fail_with_errno(const char *path, GError **error)
{
    return dataset_fail(error, DATASET_UNAVAILABLE, "%s: %s", path, g_strerror(errno));
}

void store_files_init(StoreFiles *files, const char *directory)
{
    *files =
        (StoreFiles){.directory = g_canonicalize_filename(directory, nullptr), .database_file = -1};
    files->database_path = g_build_filename(files->directory, "offbench.sqlite", nullptr);
    files->log_path = g_strconcat(files->database_path, "-wal", nullptr);
    files->generation_path = g_strconcat(files->database_path, "-generation", nullptr);
}

void store_files_clear(StoreFiles *files)
{
    if (files->generation && !g_file_test(files->log_path, G_FILE_TEST_EXISTS))
        unlink(files->generation_path);
    if (files->database_file >= 0)
        close(files->database_file);
    g_free(files->generation_path);
    g_free(files->log_path);
    g_free(files->database_path);
    g_free(files->directory);
}

bool store_files_open(StoreFiles *files, GError **error)
{
    files->database_file = open(files->database_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    return (files->database_file >= 0 &&
            fstat(files->database_file, &files->database_identity) == 0) ||
           dataset_fail(error, DATASET_UNAVAILABLE, "%s", g_strerror(errno));
}

/* Reads the database file itself, where SQLite would look in the log first. */
static bool read_header(const StoreFiles *files, off_t offset, void *bytes, size_t length)
{
    return pread(files->database_file, bytes, length, offset) == (ssize_t)length;
}

static uint32_t read_generation(const StoreFiles *files)
{
    uint32_t big_endian;
    return read_header(files, SCHEMA_VERSION_OFFSET, &big_endian, sizeof big_endian)
               ? GUINT32_FROM_BE(big_endian)
               : 0;
}

bool store_files_has_stale_log(const StoreFiles *files)
{
    uint8_t version;
    if (read_header(files, FILE_VERSIONS_OFFSET, &version, sizeof version) &&
        version == ROLLBACK_JOURNAL_VERSION)
        return true;
    /* A zeroed header is damage, which the log may be able to repair. */
    uint32_t actual = read_generation(files);
    g_autofree char *text = nullptr;
    guint64 expected;
    return actual && g_file_get_contents(files->generation_path, &text, nullptr, nullptr) &&
           g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &expected, nullptr) &&
           actual != expected;
}

bool store_files_move_log_aside(const StoreFiles *files, GError **error)
{
    g_autofree char *stale_path = g_strconcat(files->log_path, ".stale", nullptr);
    if (rename(files->log_path, stale_path) != 0)
        return fail_with_errno(files->log_path, error);
    log_error("offbench-collector", "%s was replaced; the previous file's log is now %s",
              files->database_path, stale_path);
    return true;
}

bool store_files_end_generation(const StoreFiles *files, GError **error)
{
    if (unlink(files->generation_path) != 0)
        return errno == ENOENT || fail_with_errno(files->generation_path, error);
    int directory = open(files->directory, O_RDONLY | O_CLOEXEC);
    /* EINVAL: the file system cannot sync a directory. */
    bool synced = (directory >= 0 && (fsync(directory) == 0 || errno == EINVAL)) ||
                  fail_with_errno(files->directory, error);
    if (directory >= 0)
        close(directory);
    return synced;
}

/* On a full disk the writes here fail, and reads can still be served. */
void store_files_begin_generation(StoreFiles *files, Sql *writer)
{
    uint32_t generation = (uint32_t)g_random_int_range(1 << 20, 1 << 30);
    g_autofree char *number = g_strdup_printf("%u", generation);
    g_autofree char *statement = g_strconcat("PRAGMA schema_version = ", number, nullptr);
    sql_script(writer, statement);
    sql_check(writer, nullptr);
    /* A kill can leave a commit written but not synced, and a retry would be told that it is safe.
     * A checkpoint syncs the log before anything can fail for lack of space. */
    if (sqlite3_wal_checkpoint(writer->handle, nullptr) == SQLITE_OK &&
        read_generation(files) == generation &&
        g_file_set_contents_full(files->generation_path, number, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                 nullptr))
        files->generation = generation;
    stat(files->log_path, &files->log_identity);
}

bool store_files_is_overwritten(const StoreFiles *files)
{
    errno = 0; /* stays so if the file is merely too short */
    return files->generation && read_generation(files) != files->generation && !errno;
}

static bool is_same_file(const char *path, const struct stat *expected)
{
    struct stat actual;
    /* Any other error may pass, and would fail a commit by itself. */
    if (stat(path, &actual) != 0)
        return errno != ENOENT && errno != ENOTDIR && errno != ESTALE;
    return actual.st_dev == expected->st_dev && actual.st_ino == expected->st_ino;
}

const char *store_files_find_replaced(const StoreFiles *files)
{
    if (!is_same_file(files->database_path, &files->database_identity) ||
        store_files_is_overwritten(files))
        return files->database_path;
    return is_same_file(files->log_path, &files->log_identity) ? nullptr : files->log_path;
}

bool mark_as_backup(const char *path, GError **error)
{
    const uint8_t versions[] = {ROLLBACK_JOURNAL_VERSION, ROLLBACK_JOURNAL_VERSION};
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool marked = (file >= 0 && pwrite(file, versions, sizeof versions, FILE_VERSIONS_OFFSET) ==
                                    sizeof versions) ||
                  fail_with_errno(path, error);
    if (file >= 0)
        close(file);
    return marked;
}
