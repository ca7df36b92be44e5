// Keeps two processes from measuring the same run in one results file.
//
// The lock is a hidden file beside the results file. A byte-range lock on the results file itself
// would, on NFS, block the flock() under which other runs append to it.
#pragma once

#include "bench/cli/cli.h"

typedef struct {
    char *path; // null unless the lock is held
    int file;
} RunLock;

// Locks `key`, a run's id or a matrix's digest, within `results_path`. Waits a few seconds for a
// holder that is exiting, and then fails. Succeeds without a lock where the file system has none.
bool run_lock_acquire(RunLock *lock, const char *results_path, const char *key, GError **error);
void run_lock_release(RunLock *lock);
