#include "bench/models/host/limits.h"
#include "tests/unit.h"

#include <ftw.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>

static int make_root(void **root)
{
    limits_root = *root = g_dir_make_tmp("limits-XXXXXX", NULL);
    return !*root;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_root(void **state)
{
    g_autofree char *root = *state;
    return nftw(root, remove_entry, 8, FTW_DEPTH);
}

static void put(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(limits_root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void no_limit_is_infinite(void **state)
{
    (void)state;
    put("proc/self/cgroup", "0::/\n");
    put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   2000 kB\n");
    put("sys/fs/cgroup/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/memory.max", "max\n");
    assert_true(isinf(limits_cpus()));
    assert_true(limits_free_memory() == 2000 * 1024);
    assert_true(limits_read_throttled_seconds() == 0);
}

static void the_tightest_ancestor_binds(void **state)
{
    (void)state;
    put("proc/self/cgroup", "0::/pods/pod/container\n");
    put("proc/meminfo", "MemAvailable: 2000000 kB\n");
    put("sys/fs/cgroup/pods/pod/container/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/pods/pod/cpu.max", "125000 50000\n");
    put("sys/fs/cgroup/pods/pod/cpu.stat",
        "nr_periods 90\nnr_throttled 7\nthrottled_usec 2000000\n");
    put("sys/fs/cgroup/pods/memory.max", "5000000\n");
    assert_true(limits_cpus() == 2.5);
    assert_true(limits_free_memory() == 5000000);
    assert_true(fabs(limits_read_throttled_seconds() - 2) < 1e-9);
}

static void a_version_1_container_sees_only_the_top_of_its_path(void **state)
{
    (void)state;
    put("proc/self/cgroup",
        "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    put("sys/fs/cgroup/cpu/cpu.stat", "nr_throttled 7\nthrottled_time 3000000000\n");
    assert_true(fabs(limits_read_throttled_seconds() - 3) < 1e-9);
    assert_true(limits_cpus() == 3);
    assert_true(limits_free_memory() == 4096);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(limits_cpus()));
}

static void reads_scheduler_counters(void **state)
{
    (void)state;
    struct thread_delay delays[2];
    assert_int_equal(limits_read_thread_delays(delays, 2), 0);
    put("proc/self/task/7/schedstat", "900 2000000000 5\n");
    put("proc/self/task/8/schedstat", "0 0 0\n");
    assert_int_equal(limits_read_thread_delays(delays, 2), 1);
    assert_true(delays[0].id == 7 && fabs(delays[0].seconds - 2) < 1e-9 &&
                delays[0].timeslices == 5);
    put("proc/stat", "cpu  1 2 4 8 16 32 64 128 0 0\ncpu0 1 1 1 1 1 1 1 1 0 0\n");
    struct machine_ticks ticks = limits_read_machine_ticks();
    assert_true(ticks.busy == 103 && ticks.steal == 128);
}

#define WITH_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_ROOT(reads_scheduler_counters),
        WITH_ROOT(no_limit_is_infinite),
        WITH_ROOT(the_tightest_ancestor_binds),
        WITH_ROOT(a_version_1_container_sees_only_the_top_of_its_path),
    };
    return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
