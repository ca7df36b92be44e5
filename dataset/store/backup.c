#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "dataset/store/internal.h"

static char *get_copy_path(const Store *store)
{
    return g_build_filename(store->files.directory, "backup.partial", nullptr);
}

void backup_remove_partial(const Store *store)
{
    g_autofree char *path = get_copy_path(store);
    unlink(path);
}

/* A copy must not take the last of the free space from the writer. */
static bool has_space_for_copy(const StoreFiles *files, GError **error)
{
    const double margin = 64e6;
    struct stat file;
    struct statvfs disk;
    if (stat(files->database_path, &file) != 0 || statvfs(files->directory, &disk) != 0)
        return dataset_fail(error, DATASET_UNAVAILABLE, "%s", g_strerror(errno));
    double needed = (double)file.st_size + margin;
    return (double)disk.f_bavail * (double)disk.f_frsize >= needed ||
           dataset_fail(error, DATASET_UNAVAILABLE,
                        "a backup needs %.0f MB free beside the store; an export needs none",
                        needed / 1e6);
}

static bool copy_to(Store *store, const char *path, GError **error)
{
    g_autoptr(Sql) source = sql_open(store->files.database_path);
    g_autoptr(Sql) copy = sql_open(path);
    sql_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    if (!store_check_sql(store, source, error) || !sql_check(copy, error))
        return false;
    sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", source->handle, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy->handle);
    sqlite3_backup_finish(backup);
    return code == SQLITE_DONE ||
           dataset_fail(error, DATASET_UNAVAILABLE, "no backup: %s", sqlite3_errstr(code));
}

int store_backup(Store *store, GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&store->copying);
    g_autofree char *path = get_copy_path(store);
    /* SQLite copies pages without looking into them. */
    bool copied = store_check_health(store, error) && has_space_for_copy(&store->files, error) &&
                  copy_to(store, path, error) && mark_as_backup(path, error) &&
                  store_verify_file(store, path, error);
    int file = copied ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (copied && file < 0)
        dataset_fail(error, DATASET_UNAVAILABLE, "no backup: %s", g_strerror(errno));
    unlink(path);
    return file;
}
