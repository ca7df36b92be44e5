#include "bench/harness/modules.h"

#include "bench/harness/executable.h"
#include "bench/harness/fatal.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* The result is valid until the next call. */
static const char *get_module_path(const struct model *model, const char *name)
{
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/../lib/offbench/%s/%s.so", executable_get_directory(),
             model->module_directory, name);
    return path;
}

bool module_exists(const struct model *model, const char *name)
{
    return model->module_directory && access(get_module_path(model, name), F_OK) == 0;
}

void module_load(const struct model *model, const char *name)
{
    if (!dlopen(get_module_path(model, name), RTLD_NOW))
        fatal(OUTCOME_CANNOT_RUN, "cannot load the module '%s': %s", name, dlerror());
}
