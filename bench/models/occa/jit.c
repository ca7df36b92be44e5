/* The cache starts empty, so that a cold build is really cold, ranks never race for it, and no
 * binary that was made for another node is loaded. It is all that OCCA needs to write. */
#include "bench/models/occa/jit.h"

#include "bench/harness/clock.h"
#include "bench/harness/fatal.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum { FOLDER_BYTES = 1024, OPEN_FOLDERS = 8 };

struct jit_seconds jit_seconds;
static char cache[FOLDER_BYTES];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_cache(void)
{
    nftw(cache, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

__attribute__((format(printf, 2, 3))) static void write_source(const char *name, const char *format,
                                                               ...)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", cache, name);
    for (char *slash = path + strlen(cache); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    va_list arguments;
    va_start(arguments, format);
    FILE *file = fopen(path, "w");
    if (!file || vfprintf(file, format, arguments) < 0 || fclose(file))
        fatal(OUTCOME_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
    va_end(arguments);
}

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static void make_cache(void)
{
    const char *parent = setting("OCCA_CACHE_DIR", setting("TMPDIR", "/tmp"));
    /* OCCA hands paths to a shell unquoted. */
    if (*parent != '/' || strpbrk(parent, " \t\n\"'`$&|;<>()*?[]{}\\"))
        fatal(OUTCOME_CANNOT_RUN,
              "OCCA needs an absolute path with no spaces or shell characters, not %s; set "
              "OCCA_CACHE_DIR",
              parent);
    struct statvfs mount;
    if (statvfs(parent, &mount) == 0 && mount.f_flag & ST_NOEXEC)
        fatal(OUTCOME_CANNOT_RUN,
              "OCCA cannot load kernels from %s, which is mounted noexec; set OCCA_CACHE_DIR",
              parent);
    snprintf(cache, sizeof cache, "%s/offbench-occa-XXXXXX", parent);
    if (!mkdtemp(cache))
        fatal(OUTCOME_CANNOT_RUN, "OCCA cannot have its cache in %s: %s; set OCCA_CACHE_DIR",
              parent, strerror(errno));
    atexit(remove_cache);
    at_quick_exit(remove_cache);
}

void jit_start(void)
{
    /* These would override what records state. */
    static const char *const overrides[] = {"OCCA_CXX",
                                            "OCCA_CXXFLAGS",
                                            "OCCA_CUDA_COMPILER",
                                            "OCCA_CUDA_COMPILER_FLAGS",
                                            "OCCA_HIP_COMPILER",
                                            "OCCA_HIP_COMPILER_FLAGS",
                                            "OCCA_COMPILER_SHARED_FLAGS"};
    for (size_t i = 0; i < sizeof overrides / sizeof *overrides; i++)
        unsetenv(overrides[i]);
    make_cache();
    jit_use_cache(cache);
    for (const struct jit_source *source = jit_sources; source->path; source++)
        write_source(source->path, "%s", source->text);
    write_source("built_by.h", "#define BUILT_BY \"%s\"\n", jit_compiler_name);
}

occaJson jit_properties(const struct okl_kernel *kernel)
{
    char flags[PATH_MAX];
    snprintf(flags, sizeof flags,
             "%s %s %s -DBENCHMARK=%s -DREAL_BITS=%d -I%s -include %s/bench/models/occa/prelude.h",
             jit_flags, kernel->isa_flags, OKL_TEAM == 1 ? "-DCPU_KERNELS" : "", kernel->benchmark,
             kernel->real_bits, cache, cache);
    occaJson properties = occaJsonParse("{okl: {include_paths: []}}");
    occaJsonArrayPush(occaJsonObjectGet(properties, "okl/include_paths", occaUndefined),
                      occaString(cache));
    occaJsonObjectSet(properties, "compiler", occaString(JIT_COMPILER));
    occaJsonObjectSet(properties, "compiler_flags", occaString(flags));
    occaJsonObjectSet(properties, "defines/real",
                      occaString(kernel->real_bits == 32 ? "float" : "double"));
    occaJsonObjectSet(properties, "defines/TEAM", occaInt(OKL_TEAM));
    return properties;
}

void jit_build(struct okl_kernel *kernel)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bench/benchmarks/%s/occa.okl", cache, kernel->benchmark);
    occaJson properties = jit_properties(kernel);

    double began = clock_seconds();
    occaKernel first = occaBuildKernel(path, kernel->text, properties);
    jit_seconds.cold += clock_seconds() - began;
    occaFree(&first);

    began = clock_seconds();
    kernel->built = occaBuildKernel(path, kernel->text, properties);
    jit_seconds.cached += clock_seconds() - began;
    kernel->is_built = true;
    occaFree(&properties);
}
