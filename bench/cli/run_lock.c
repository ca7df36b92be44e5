#include "bench/cli/run_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 5, POLL_MICROSECONDS = 50'000 };

// Every spelling of the results file's path, and every symbolic link to it, gives the same lock.
static char *build_lock_path(const char *results_path, const char *key)
{
    g_autofree char *resolved = realpath(results_path, nullptr);
    g_autofree char *directory = g_path_get_dirname(resolved ? resolved : results_path);
    g_autofree char *name = g_path_get_basename(resolved ? resolved : results_path);
    g_autofree char *subject = g_strconcat(name, "/", key, nullptr);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    return g_strdup_printf("%s/.%.16s.offbench-lock", directory, digest);
}

// Returns the locked file, or -1 with errno set: EWOULDBLOCK if another process has the lock.
static int try_lock(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0)
        return -1;
    int failure = flock(file, LOCK_EX | LOCK_NB) ? errno : 0;
    // The previous holder may have unlinked this file since it was opened.
    struct stat locked, current;
    if (!failure &&
        (fstat(file, &locked) || stat(path, &current) || locked.st_ino != current.st_ino))
        failure = EWOULDBLOCK;
    if (!failure)
        return file;
    close(file);
    if (failure != EWOULDBLOCK)
        unlink(path);
    errno = failure;
    return -1;
}

bool run_lock_acquire(RunLock *lock, const char *results_path, const char *key, GError **error)
{
    g_autofree char *path = build_lock_path(results_path, key);
    double deadline = cli_now() + TIMEOUT_SECONDS;
    while ((lock->file = try_lock(path)) < 0) {
        if (errno != EWOULDBLOCK) {
            if (errno != ENOENT) // opening the results file reports a missing directory
                cli_say_once("cannot lock the run in %s (%s); start no `run --resume` of it while "
                             "this one runs",
                             results_path, g_strerror(errno));
            return true;
        }
        if (cli_now() > deadline)
            return cli_fail(error, CLI_USAGE,
                            "%s: another offbench process is measuring this run; resume it after "
                            "that process has ended",
                            results_path);
        g_usleep(POLL_MICROSECONDS);
    }
    lock->path = g_steal_pointer(&path);
    return true;
}

void run_lock_release(RunLock *lock)
{
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->file);
    g_clear_pointer(&lock->path, g_free);
}
