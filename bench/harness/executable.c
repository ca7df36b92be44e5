#include "bench/harness/executable.h"

#include "bench/harness/fatal.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

const char *executable_get_directory(void)
{
    static char path[PATH_MAX];
    static const char *directory;
    if (!directory) {
        if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
            fatal(OUTCOME_CANNOT_RUN, "cannot read /proc/self/exe");
        directory = dirname(path);
    }
    return directory;
}
