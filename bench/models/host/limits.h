/* What the machine, and the container or batch job around the worker, allow it. */
#pragma once

/* Where /proc and /sys are; tests point it at a tree of their own. */
extern const char *limits_root;

/* The first number in a small file below that root; NaN if there is none. */
double limits_read(const char *folder, const char *name);

/* The CPU quota, in CPUs; infinite if there is none. */
double limits_cpus(void);
double limits_free_memory(void);
/* The time for which CPU quotas have stopped the worker's cgroups, summed over CPUs. */
double limits_read_throttled_seconds(void);

/* Clock ticks since boot, summed over CPUs. `steal` went to other virtual machines. */
struct machine_ticks {
    double busy, steal;
};
struct machine_ticks limits_read_machine_ticks(void);

/* The time that a thread has waited on a run queue, and how often it has been scheduled. */
struct thread_delay {
    long id;
    double seconds, timeslices;
};
/* Fills up to `capacity` entries, the main thread's first, and returns how many. Returns 0 if the
 * kernel has no scheduler statistics. */
int limits_read_thread_delays(struct thread_delay *delays, int capacity);
