/* A byte buffer of any size with bounded memory: it overflows into an unlinked temporary file. */
#pragma once

#include <stdio.h>

#include "dataset/error.h"

/* The content is that of `file`, if there is one, followed by `buffer`. Append to `buffer`. */
typedef struct {
    const char *directory;
    size_t memory_limit;
    GString *buffer;
    int file; /* -1 until the first flush */
} Spool;

/* `directory` must outlive the spool. */
Spool *spool_new(const char *directory, size_t memory_limit);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

void spool_truncate(Spool *spool);

/* Moves `buffer` to the file. After a failure the content is undefined. */
[[nodiscard]] bool spool_flush(Spool *spool, GError **error);

bool spool_is_over_limit(const Spool *spool);
[[nodiscard]] bool spool_flush_if_over_limit(Spool *spool, GError **error);

/* Hands the whole content over to a stream for reading. Close it before using the spool again. */
FILE *spool_open_stream(Spool *spool, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
