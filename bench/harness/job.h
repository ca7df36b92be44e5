/* One configuration of one benchmark, and the resources that it holds until it ends. */
#pragma once

#include "bench/harness/fatal.h"
#include "bench/models/kernels.h"

#include <jansson.h>

enum phase { PHASE_COMPUTE, PHASE_COMMUNICATION, PHASE_COPY, PHASE_REDUCTION, PHASES };

/* How a check detects a kernel that omits one term of its arithmetic. */
enum check_method {
    CHECK_UNKNOWN,   /* it is not known to */
    CHECK_EXACT,     /* the timed output must equal the reference */
    CHECK_TOLERANCE, /* the timed output's tolerance is under half of the smallest term */
    CHECK_REPLAY,    /* the timed kernels run again, at the same size, on inputs that expose it */
};

enum { MAX_QUEUES = 64 };

struct job {
    const struct benchmark *benchmark;
    enum variant variant;
    int64_t size;   /* over all ranks */
    json_t *params; /* valid, with the defaults filled in */
    enum memory_kind memory;
    const struct kernel_set *kernels; /* null if the benchmark runs none */
    const struct device *device;
    struct queue *queue;

    int devices_used; /* by each rank: the parameter `devices`, if the benchmark has one */
    bool host_works;  /* CPU threads do timed work */

    double phase_seconds[PHASES]; /* of the running repetition */
    double phase_began;
    enum phase phase;
    bool has_phases;

    const struct sampling *sampling; /* the kernel's samples, while the benchmark reports */

    enum check_method check_method; /* set by the benchmark's check */

    void *state; /* the benchmark's */
    struct queue queues[MAX_QUEUES];
    int queue_count;
    struct buffer *staging;
    struct holding *holdings;
};

/* A parameter's value. job_word() is null for a number, and the numbers are 0 when unset. */
int64_t job_integer(const struct job *job, const char *name);
double job_number(const struct job *job, const char *name);
const char *job_word(const struct job *job, const char *name);
/* The index of the parameter's value among its choices; -1 for a number. */
int job_choice(const struct job *job, const char *name);

/* The job owns what these return. Host memory is zeroed; buffers are not. */
void *job_allocate(struct job *job, size_t bytes);
struct buffer *job_buffer(struct job *job, enum memory_kind kind, size_t bytes);
struct buffer *job_buffer_on(struct job *job, const struct device *device, enum memory_kind kind,
                             size_t bytes);
struct queue *job_queue(struct job *job, const struct device *device);
/* Calls `release(resource)` when the job ends; the last to be held goes first. */
void job_hold(struct job *job, void *resource, void (*release)(void *));

/* Opens the nth of this rank's `devices_used`. */
const struct device *job_device(const struct job *job, int nth);
/* The CPU under the host model, and its kernels for this benchmark, for work that is shared. */
const struct device *job_host(struct job *job);
const struct kernel_set *job_host_kernels(const struct job *job);

/* The time from now on goes to `phase`. A repetition starts in PHASE_COMPUTE. Wait for the device
 * first, or its work is booked to whichever phase next waits. */
void job_phase(struct job *job, enum phase phase);

/* A copy on the job's queue that is booked as one, and waited for. Then the phase is `next`. */
void job_copy_now(struct job *job, struct copy copy, enum phase next);
/* With ranks, waits for this rank's sum and adds the others' to it, as PHASE_REDUCTION. */
void job_sum_over_ranks(struct job *job, double *sum);

/* Returns a new object for the record's `check` field, from the latest check's method. */
[[nodiscard]] json_t *job_describe_check(const struct job *job);

void job_wait(struct job *job);
void job_release(struct job *job);

void queue_copy(struct queue *queue, struct copy copy);
void queue_wait(struct queue *queue);
/* Whether a launch returns before its work is done. */
bool queue_is_asynchronous(const struct queue *queue);

/* For a buffer that is made anew within a job; the other fields say what to allocate. */
void buffer_allocate(struct buffer *buffer);
void buffer_release(struct buffer *buffer);
bool buffer_is_on_host(const struct buffer *buffer);
