#include "bench/harness/disturbance.h"

#include "bench/harness/clock.h"
#include "bench/harness/ranks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Run-queue delay includes the time that an idle CPU takes to wake. A competing task holds the CPU
 * for milliseconds. */
static constexpr double WAKEUP_SECONDS = 200e-6;
/* Shares of the sampling time: see is_significant(). */
static constexpr double MAX_LOST_SHARE = 0.25;
static constexpr double MAX_UNEXPLAINED_SHARE = 0.05;
/* A shorter loss is an interrupt or a kernel thread, which every machine has. */
static constexpr double MIN_LOST_SECONDS = 1e-3;

void disturbance_read_counters(struct cpu_counters *counters, bool all_threads)
{
    counters->ticks = limits_read_machine_ticks();
    counters->throttled_seconds = limits_read_throttled_seconds();
    counters->thread_count =
        limits_read_thread_delays(counters->threads, all_threads ? MAX_WATCHED_THREADS : 1);
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    counters->process_cpu_seconds = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    counters->wall_seconds = clock_seconds();
}

/* Returns the longest delay of any thread, since a team waits for its slowest member. */
static double find_max_delay(const struct cpu_counters *start, const struct cpu_counters *end)
{
    double max_seconds = NAN;
    for (int i = 0; i < end->thread_count; i++) {
        struct thread_delay after = end->threads[i], before = {0};
        for (int j = 0; j < start->thread_count; j++)
            if (start->threads[j].id == after.id)
                before = start->threads[j];
        double wakeups = WAKEUP_SECONDS * (after.timeslices - before.timeslices);
        max_seconds = fmax(max_seconds, fmax(0, after.seconds - before.seconds - wakeups));
    }
    return max_seconds;
}

/* One tick is subtracted, because the counter is rounded to ticks. */
static double find_steal_share(struct machine_ticks start, struct machine_ticks end)
{
    double steal = end.steal - start.steal;
    return steal > 1 ? (steal - 1) / (steal + end.busy - start.busy) : 0;
}

/* Time that was lost in a few slow samples does not move the median. The loss matters if those
 * samples do not account for it, or if it is so large that the machine is plainly busy. */
static bool is_significant(double lost_seconds, double wall_seconds,
                           const struct sampling *sampling)
{
    double median = sampling_median(sampling), outlier_seconds = 0;
    for (int i = 0; i < sampling->count; i++)
        outlier_seconds += fmax(0, sampling->samples[i] - median);
    return lost_seconds > MIN_LOST_SECONDS &&
           lost_seconds > fmin(MAX_LOST_SHARE * wall_seconds,
                               outlier_seconds + MAX_UNEXPLAINED_SHARE * wall_seconds);
}

struct disturbance disturbance_assess_cpu(const struct cpu_counters *start,
                                          const struct cpu_counters *end,
                                          const struct sampling *sampling, int worker_threads,
                                          bool oversubscribed)
{
    double wall = end->wall_seconds - start->wall_seconds;
    double delay = oversubscribed ? NAN : find_max_delay(start, end);
    /* A runtime's helper threads delay its own workers, but the process then loses no CPU time. */
    double shortfall =
        fmax(0, worker_threads * wall - (end->process_cpu_seconds - start->process_cpu_seconds));
    double contention = (delay > shortfall ? shortfall : fmax(delay, 0)) +
                        wall * find_steal_share(start->ticks, end->ticks);
    /* The cgroup's counter is a sum over CPUs. */
    double throttled = (end->throttled_seconds - start->throttled_seconds) / worker_threads;
    double lost = fmax(contention, throttled);
    /* Throttling also counts as run-queue delay. */
    bool cpu_quota = is_significant(throttled, wall, sampling);
    return (struct disturbance){
        .lost_cpu_share = isnan(delay) && lost == 0 ? NAN : fmin(1, lost / wall),
        .cpu_contention = !cpu_quota && is_significant(contention, wall, sampling),
        .cpu_quota = cpu_quota,
    };
}

void disturbance_describe(struct disturbance disturbance, json_t *fields)
{
    enum { CONTENTION, QUOTA, THROTTLING, SHARED, CAUSE_COUNT };
    enum { LOST_SHARE = CAUSE_COUNT };
    static const char *const names[CAUSE_COUNT] = {"cpu contention", "cpu quota", "gpu throttling",
                                                   "gpu shared"};
    double values[] = {
        [CONTENTION] = disturbance.cpu_contention,           [QUOTA] = disturbance.cpu_quota,
        [THROTTLING] = disturbance.gpu_throttling,           [SHARED] = disturbance.gpu_shared,
        [LOST_SHARE] = fmax(disturbance.lost_cpu_share, -1),
    };
    ranks_reduce(values, LOST_SHARE + 1, REDUCE_MAX);

    char causes[128] = "";
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        size_t length = strlen(causes);
        if (values[cause] > 0)
            snprintf(causes + length, sizeof causes - length, length ? ", %s" : "%s", names[cause]);
    }
    if (*causes)
        json_object_set_new(fields, "disturbed", json_string(causes));
    if (values[LOST_SHARE] >= 0)
        json_object_set_new(fields, "lost_cpu_share",
                            json_real(round(values[LOST_SHARE] * 1e3) / 1e3));
    json_object_set_new(json_object_get(fields, "env"), "cpu_throttled",
                        json_boolean(values[QUOTA] > 0));
}
