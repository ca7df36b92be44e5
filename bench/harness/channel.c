#include "bench/harness/channel.h"

#include "bench/harness/fatal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *channel_path;

void channel_open(const char *path)
{
    channel_path = path;
}

bool channel_is_open(void)
{
    return channel_path;
}

/* A full disk first gives a short write; only the next write sets errno. */
static bool write_all(int file, const char *bytes, size_t length)
{
    for (ssize_t written; length; bytes += written, length -= (size_t)written) {
        written = write(file, bytes, length);
        if (written < 0)
            return false;
    }
    return true;
}

void channel_send(json_t *fields)
{
    char *line = json_dumps(fields, JSON_COMPACT | JSON_REAL_PRECISION(15));
    size_t length = line ? strlen(line) + 1 : 0;
    if (line)
        line[length - 1] = '\n';
    /* Closing after each line is what shows it to another node on a network file system. */
    int file = open(channel_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (!line || file < 0 || !write_all(file, line, length) || close(file)) {
        const char *path = channel_path;
        channel_path = NULL;
        fatal(OUTCOME_FAILED, "cannot write a result to %s: %s", path, strerror(errno));
    }
    free(line);
    json_decref(fields);
}
