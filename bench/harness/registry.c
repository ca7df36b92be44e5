#include "bench/harness/registry.h"

#include "bench/harness/devices.h"
#include "bench/harness/modules.h"
#include "bench/harness/revision.h"

#include <string.h>
#include <sys/auxv.h>

static struct benchmark *benchmarks, **benchmarks_end = &benchmarks;
static struct kernel_set *kernel_sets;

static const char *find_revision(const char *benchmark)
{
    for (const struct kernel_revision *each = kernel_revisions; each && each->benchmark; each++)
        if (!strcmp(each->benchmark, benchmark))
            return each->digest;
    return "unknown";
}

void benchmark_register(struct benchmark *benchmark, const char *precision)
{
    benchmark->precision = precision;
    benchmark->revision = find_revision(benchmark->name);
    *benchmarks_end = benchmark;
    benchmarks_end = &benchmark->next;
}

void kernels_register(struct kernel_set *set)
{
    set->next = kernel_sets;
    kernel_sets = set;
}

const struct benchmark *registry_benchmarks(void)
{
    return benchmarks;
}

static const struct kernel_set *find_kernels(const struct benchmark *benchmark,
                                             const struct model *model, const char *isa)
{
    for (const struct kernel_set *set = kernel_sets; set; set = set->next)
        if (!strcmp(set->benchmark, benchmark->name) && !strcmp(set->model, model->name) &&
            !strcmp(set->precision, benchmark->precision) && !strcmp(set->isa, isa))
            return set;
    return NULL;
}

const struct kernel_set *registry_kernels(const struct benchmark *benchmark,
                                          const struct model *model, int nth)
{
    if (module_exists(model, benchmark->name)) {
        devices_count();
        module_load(model, benchmark->name);
    }
    /* Best first. The flags behind each name are in mk/workers.mk. */
    const struct {
        const char *name;
        bool present;
    } isas[] = {
#if defined(__x86_64__)
        {"avx512", __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")},
        {"avx2", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
        {"sse2", true},
#elif defined(__aarch64__)
        {"sve", getauxval(AT_HWCAP) & HWCAP_SVE},
        {"neon", true},
#endif
        {"", true},
    };
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        const struct kernel_set *set = find_kernels(benchmark, model, isas[i].name);
        if (set && isas[i].present && nth-- == 0)
            return set;
    }
    return NULL;
}

bool registry_has(const struct benchmark *benchmark)
{
    if (benchmark->runs_no_kernels)
        return worker_model->kernel_memory & 1U << MEMORY_EXPLICIT;
    return module_exists(worker_model, benchmark->name) ||
           registry_kernels(benchmark, worker_model, 0);
}
