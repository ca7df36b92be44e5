/* The meters of CPU packages and their memory, from Linux powercap. */
#include "bench/harness/meters.h"

#include "bench/models/host/limits.h"
#include "bench/models/host/threads.h"

#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* AMD's processors have this name too. intel-rapl-mmio repeats the same counters. */
#define ZONES "/sys/class/powercap/intel-rapl:"
#define CPUS "/sys/devices/system/cpu/cpu"

enum { MAX_PACKAGES = 256 };

struct package {
    int cores;
    bool is_used;
};

/* The threads are asked, since an OpenMP runtime may have placed them. */
static void note_cpus(int thread, int threads, void *used)
{
    (void)thread, (void)threads;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            ((atomic_bool *)used)[cpu] = true;
}

/* Unlike hwloc's topology, these files also show the cores that other jobs have. */
static void find_packages(struct package *packages)
{
    atomic_bool used[CPU_SETSIZE] = {0};
    threads_run(note_cpus, used);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        char folder[METER_TEXT_BYTES];
        snprintf(folder, sizeof folder, CPUS "%d/topology", cpu);
        double id = limits_read(folder, "physical_package_id");
        if (!(id < MAX_PACKAGES))
            continue;
        packages[(int)id].cores += limits_read(folder, "thread_siblings_list") == cpu;
        packages[(int)id].is_used |= used[cpu];
    }
}

static bool read_count(const struct meter *meter, uint64_t *count)
{
    double microjoules = limits_read(meter->folder, "energy_uj");
    *count = isnan(microjoules) ? 0 : (uint64_t)microjoules;
    return !isnan(microjoules);
}

/* Constraint 0 is the long-term limit. */
static struct condition read_condition(const struct meter *meter)
{
    struct condition condition = CONDITION_UNKNOWN;
    double microwatts = limits_read(meter->folder, "constraint_0_power_limit_uw");
    if (microwatts > 0)
        condition.power_limit = microwatts / 1e6;
    return condition;
}

static void add_zone(struct meters *meters, const char *path, const char *method)
{
    struct meter *meter = meters_add(meters);
    *meter = (struct meter){.method = method, .read_count = read_count, .joules_per_count = 1e-6};
    snprintf(meter->folder, sizeof meter->folder, "%s", path + strlen(limits_root));
    memcpy(meter->name, meter->folder, sizeof meter->name);
    double range = limits_read(meter->folder, "max_energy_range_uj");
    if (range > 0 && read_count(meter, &(uint64_t){0}))
        meter->wraps_at = (uint64_t)range + 1;
    else
        snprintf(meter->why, REASON_BYTES,
                 "powercap's energy_uj cannot be read; most kernels let only root read it");
}

/* Whether a zone has this name, or is a die of the package that has. */
static bool zone_is(const char *path, const char *wanted)
{
    char file_name[PATH_MAX], name[64] = "";
    snprintf(file_name, sizeof file_name, "%s/name", path);
    FILE *file = fopen(file_name, "re");
    if (!file)
        return false;
    bool is_named = fgets(name, sizeof name, file);
    fclose(file);
    return is_named && strncmp(name, wanted, strlen(wanted)) == 0 &&
           strchr("-\n", name[strlen(wanted)]);
}

/* A package's count leaves out its memory, which some processors count in a zone below it. */
static void add_package(struct meters *meters, const glob_t *zones, int id, int cores)
{
    int first = meters->count;
    char name[32];
    snprintf(name, sizeof name, "package-%d", id);
    for (size_t i = 0; i < zones->gl_pathc; i++) {
        const char *zone = zones->gl_pathv[i];
        if (!zone_is(zone, name))
            continue;
        add_zone(meters, zone, "powercap:package");
        /* In a job that also uses a GPU, the record's power limit is the GPU's. */
        if (!meters->has_gpu)
            meters->each[meters->count - 1].read_condition = read_condition;
        for (size_t j = 0; j < zones->gl_pathc; j++) {
            const char *part = zones->gl_pathv[j];
            if (strncmp(part, zone, strlen(zone)) == 0 && part[strlen(zone)] == ':' &&
                zone_is(part, "dram"))
                add_zone(meters, part, "powercap:dram");
        }
    }
    if (meters->count == first) {
        struct meter *missing = meters_add(meters);
        snprintf(missing->name, sizeof missing->name, "%s", name);
        snprintf(missing->why, REASON_BYTES, "/sys/class/powercap has no meter for this CPU");
    }
    meters->each[first].cores = cores;
}

int meters_add_packages(struct meters *meters)
{
    struct package packages[MAX_PACKAGES] = {0};
    find_packages(packages);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s" ZONES "*", limits_root);
    glob_t zones = {0};
    glob(pattern, 0, NULL, &zones);
    int count = 0;
    for (int id = 0; id < MAX_PACKAGES; id++) {
        if (packages[id].is_used) {
            add_package(meters, &zones, id, packages[id].cores);
            count++;
        }
    }
    globfree(&zones);
    return count;
}
