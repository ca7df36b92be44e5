#include "bench/models/host/limits.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *limits_root = "";

/* Reads the `count` numbers after `key` in a small file. One that is missing, as where a limit is
 * "max", is NaN. */
static void read_numbers(const char *directory, const char *name, const char *key, double *numbers,
                         int count)
{
    char path[2 * PATH_MAX], text[4096] = "";
    snprintf(path, sizeof path, "%s%s/%s", limits_root, directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    char *found = strstr(text, key);
    char *cursor = found ? found + strlen(key) : strchr(text, '\0');
    for (int i = 0; i < count; i++) {
        char *start = cursor;
        double number = strtod(start, &cursor);
        numbers[i] = cursor == start || number < 0 ? NAN : number;
    }
}

static double read_number(const char *directory, const char *name, const char *key)
{
    double number;
    read_numbers(directory, name, key, &number, 1);
    return number;
}

double limits_read(const char *directory, const char *name)
{
    return read_number(directory, name, "");
}

/* This process's group, in the version 1 hierarchy that has `controller` or else in version 2. */
static size_t find_group(const char *controller, char *directory)
{
    char line[PATH_MAX], list[PATH_MAX], pattern[32], path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", limits_root);
    snprintf(pattern, sizeof pattern, ",%s,", controller);
    int mount_length = snprintf(directory, PATH_MAX, "/sys/fs/cgroup");
    FILE *file = fopen(path, "r");
    for (bool found = false; file && !found && fgets(line, sizeof line, file);) {
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        snprintf(list, sizeof list, ",%.200s,", controllers);
        found = strstr(list, pattern);
        if (!found && *controllers)
            continue;
        mount_length = snprintf(directory, PATH_MAX, "/sys/fs/cgroup/%s", found ? controller : ".");
        snprintf(directory + mount_length, PATH_MAX - (size_t)mount_length, "%s",
                 strsep(&group, "\n"));
    }
    if (file)
        fclose(file);
    return (size_t)mount_length;
}

/* Every ancestor's limit binds too, and a container may see only the top of its own path. */
static double fold_groups(const char *controller, double (*read)(const char *directory),
                          double (*combine)(double, double), double result)
{
    char directory[PATH_MAX];
    size_t mount_length = find_group(controller, directory);
    for (;; *strrchr(directory, '/') = '\0') {
        result = combine(result, read(directory));
        if (strlen(directory) <= mount_length)
            return result;
    }
}

static double read_quota(const char *directory)
{
    double quota_and_period[2];
    read_numbers(directory, "cpu.max", "", quota_and_period, 2);
    return fmin(quota_and_period[0] / quota_and_period[1],
                limits_read(directory, "cpu.cfs_quota_us") /
                    limits_read(directory, "cpu.cfs_period_us"));
}

static double read_memory_limit(const char *directory)
{
    return fmin(read_number(directory, "memory.max", ""),
                read_number(directory, "memory.limit_in_bytes", ""));
}

static double read_throttled(const char *directory)
{
    return fmax(1e-6 * read_number(directory, "cpu.stat", "throttled_usec"),
                1e-9 * read_number(directory, "cpu.stat", "throttled_time"));
}

static double add_known(double sum, double number)
{
    return isnan(number) ? sum : sum + number;
}

double limits_cpus(void)
{
    return fold_groups("cpu", read_quota, fmin, INFINITY);
}

double limits_free_memory(void)
{
    double available = 1024 * read_number("/proc", "meminfo", "MemAvailable:");
    return fold_groups("memory", read_memory_limit, fmin, available);
}

double limits_read_throttled_seconds(void)
{
    return fold_groups("cpu", read_throttled, add_known, 0);
}

struct machine_ticks limits_read_machine_ticks(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELD_COUNT };
    double ticks[FIELD_COUNT];
    read_numbers("/proc", "stat", "cpu ", ticks, FIELD_COUNT);
    return (struct machine_ticks){
        ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ], ticks[STEAL]};
}

int limits_read_thread_delays(struct thread_delay *delays, int capacity)
{
    enum { RUN_NANOSECONDS, WAIT_NANOSECONDS, TIMESLICES, FIELD_COUNT };
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/task", limits_root);
    DIR *tasks = opendir(path);
    if (!tasks)
        return 0;
    int count = 0;
    for (const struct dirent *task; count < capacity && (task = readdir(tasks));) {
        long id = strtol(task->d_name, nullptr, 10);
        if (!id)
            continue;
        double fields[FIELD_COUNT];
        snprintf(path, sizeof path, "/proc/self/task/%ld", id);
        read_numbers(path, "schedstat", "", fields, FIELD_COUNT);
        if (fields[TIMESLICES] > 0)
            delays[count++] =
                (struct thread_delay){id, 1e-9 * fields[WAIT_NANOSECONDS], fields[TIMESLICES]};
    }
    closedir(tasks);
    return count;
}
