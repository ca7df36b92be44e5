#include "dataset/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

Spool *spool_new(const char *directory, size_t memory_limit)
{
    return g_memdup2(&(Spool){directory, memory_limit, g_string_new(nullptr), -1}, sizeof(Spool));
}

void spool_truncate(Spool *spool)
{
    g_string_truncate(spool->buffer, 0);
    if (spool->file >= 0)
        close(spool->file);
    spool->file = -1;
}

void spool_free(Spool *spool)
{
    spool_truncate(spool);
    g_string_free(spool->buffer, TRUE);
    g_free(spool);
}

static bool fail_with_errno(const Spool *spool, GError **error)
{
    return dataset_fail(error, DATASET_UNAVAILABLE, "temporary file in %s: %s", spool->directory,
                        g_strerror(errno));
}

bool spool_flush(Spool *spool, GError **error)
{
    if (spool->file < 0) {
        /* Network file systems lack O_TMPFILE. */
        g_autofree char *path = g_build_filename(spool->directory, ".offbench-XXXXXX", nullptr);
        spool->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (spool->file < 0)
            return fail_with_errno(spool, error);
        unlink(path);
    }
    for (size_t offset = 0; offset < spool->buffer->len;) {
        ssize_t written =
            write(spool->file, spool->buffer->str + offset, spool->buffer->len - offset);
        if (written < 0)
            return fail_with_errno(spool, error);
        offset += (size_t)written;
    }
    g_string_truncate(spool->buffer, 0);
    return true;
}

bool spool_is_over_limit(const Spool *spool)
{
    return spool->buffer->len > spool->memory_limit;
}

bool spool_flush_if_over_limit(Spool *spool, GError **error)
{
    return !spool_is_over_limit(spool) || spool_flush(spool, error);
}

FILE *spool_open_stream(Spool *spool, GError **error)
{
    if (spool->file >= 0 && !spool_flush(spool, error))
        return nullptr;
    FILE *stream = spool->file < 0 ? fmemopen(spool->buffer->str, spool->buffer->len, "r")
                                   : fdopen(spool->file, "r");
    if (!stream) {
        fail_with_errno(spool, error);
        return nullptr;
    }
    spool->file = -1;
    fseek(stream, 0, SEEK_SET);
    return stream;
}
