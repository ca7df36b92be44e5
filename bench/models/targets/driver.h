/* What the resolvers share. A vendor's driver is loaded at run time, so that a worker starts, and
 * can say what is missing, on a machine without it. */
#pragma once

#include "bench/harness/fatal.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NVIDIA_DRIVER "libcuda.so.1"
#define AMD_DRIVER "libhsa-runtime64.so.1"

enum { NVIDIA_ATTRIBUTE_MAJOR = 75 };

/* Sets the function pointer `table.name` from the symbol of that name, and gives it. */
#define DRIVER_BIND(library, table, name) (*(void **)&(table).name = dlsym(library, #name))

/* Calls `start` the first time only. It gives the number of GPUs; if none, `why` (REASON_BYTES). */
static inline int driver_count(int (*start)(char *why), char *why)
{
    static int count = -1;
    static char absence[REASON_BYTES];
    if (count < 0)
        count = start(absence);
    if (count == 0)
        snprintf(why, REASON_BYTES, "%s", absence);
    return count;
}

/* Appends the version of a kernel module, if it states one, to `text`. */
static inline void append_module_version(char *text, size_t bytes, const char *module)
{
    char path[64], version[64];
    snprintf(path, sizeof path, "/sys/module/%s/version", module);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t used = strlen(text);
    if (fscanf(file, "%63s", version) == 1)
        snprintf(text + used, bytes - used, ", %s %s", module, version);
    fclose(file);
}

/* The bits of `place` above the bus can hold a partition's number. */
static inline void amd_format_bus_id(char *text, size_t bytes, uint32_t domain, uint32_t place)
{
    snprintf(text, bytes, "%04x:%02x:%02x.%x", domain, place >> 8 & 0xff, place >> 3 & 0x1f,
             place & 7);
}
