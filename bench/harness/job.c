#include "bench/harness/job.h"

#include "bench/harness/clock.h"
#include "bench/harness/devices.h"
#include "bench/harness/ranks.h"
#include "bench/harness/registry.h"
#include "bench/models/host/pages.h"

#include <stdlib.h>

struct holding {
    void *resource;
    void (*release)(void *);
    struct holding *next;
};

static void *allocate_zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        fatal(OUTCOME_FAILED, "out of memory, asking for %zu bytes", bytes);
    return memory;
}

void job_hold(struct job *job, void *resource, void (*release)(void *))
{
    struct holding *holding = allocate_zeroed(sizeof *holding);
    *holding = (struct holding){resource, release, job->holdings};
    job->holdings = holding;
}

void *job_allocate(struct job *job, size_t bytes)
{
    void *memory = allocate_zeroed(bytes);
    job_hold(job, memory, free);
    return memory;
}

void buffer_allocate(struct buffer *buffer)
{
    if (buffer->kind == MEMORY_SYSTEM)
        pages_allocate(buffer);
    else if (buffer->bytes)
        buffer->device->model->allocate(buffer);
    /* The driving thread is near the GPU. Those that fill the buffer are on every socket. */
    if (buffer->kind == MEMORY_SYSTEM && buffer->device->identity.is_gpu)
        pages_touch_here(buffer);
}

void buffer_release(struct buffer *buffer)
{
    if (buffer->kind == MEMORY_SYSTEM)
        pages_release(buffer);
    else if (buffer->bytes)
        buffer->device->model->release(buffer);
}

bool buffer_is_on_host(const struct buffer *buffer)
{
    return buffer->kind != MEMORY_EXPLICIT || buffer->device->model->uses_host_memory;
}

static void release_buffer(void *buffer)
{
    buffer_release(buffer);
}

struct buffer *job_buffer_on(struct job *job, const struct device *device, enum memory_kind kind,
                             size_t bytes)
{
    struct buffer *buffer = job_allocate(job, sizeof *buffer);
    *buffer = (struct buffer){.bytes = bytes, .kind = kind, .device = device};
    buffer_allocate(buffer);
    job_hold(job, buffer, release_buffer);
    return buffer;
}

struct buffer *job_buffer(struct job *job, enum memory_kind kind, size_t bytes)
{
    return job_buffer_on(job, job->device, kind, bytes);
}

static void release_queue(void *resource)
{
    struct queue *queue = resource;
    if (queue->device->model->destroy_queue)
        queue->device->model->destroy_queue(queue);
}

struct queue *job_queue(struct job *job, const struct device *device)
{
    if (job->queue_count == MAX_QUEUES)
        fatal(OUTCOME_WRONG_REQUEST, "a job can have at most %d queues", MAX_QUEUES);
    struct queue *queue = &job->queues[job->queue_count++];
    queue->device = device;
    if (device->model->create_queue)
        device->model->create_queue(queue);
    job_hold(job, queue, release_queue);
    return queue;
}

void queue_copy(struct queue *queue, struct copy copy)
{
    if (copy.to_offset + copy.bytes > copy.to->bytes ||
        copy.from_offset + copy.bytes > copy.from->bytes)
        fatal(OUTCOME_FAILED, "a copy of %zu bytes runs past its buffer", copy.bytes);
    if (copy.bytes)
        queue->device->model->copy(queue, &copy);
}

void queue_wait(struct queue *queue)
{
    if (queue->device->model->wait)
        queue->device->model->wait(queue);
}

bool queue_is_asynchronous(const struct queue *queue)
{
    return queue->device->model->is_busy;
}

void job_wait(struct job *job)
{
    for (int i = 0; i < job->queue_count; i++)
        queue_wait(&job->queues[i]);
}

const struct device *job_device(const struct job *job, int nth)
{
    return devices_open((job->device->index + nth) % devices_count());
}

const struct device *job_host(struct job *job)
{
    job->host_works = true;
    return devices_host();
}

const struct kernel_set *job_host_kernels(const struct job *job)
{
    return registry_kernels(job->benchmark, &host_model, 0);
}

void job_phase(struct job *job, enum phase phase)
{
    double now = clock_seconds();
    job->phase_seconds[job->phase] += now - job->phase_began;
    job->phase = phase;
    job->phase_began = now;
    job->has_phases = true;
}

void job_copy_now(struct job *job, struct copy copy, enum phase next)
{
    job_phase(job, PHASE_COPY);
    queue_copy(job->queue, copy);
    queue_wait(job->queue);
    job_phase(job, next);
}

void job_sum_over_ranks(struct job *job, double *sum)
{
    if (ranks.count == 1)
        return;
    queue_wait(job->queue);
    job_phase(job, PHASE_REDUCTION);
    ranks_reduce(sum, 1, REDUCE_SUM);
}

json_t *job_describe_check(const struct job *job)
{
    static const char *const method_names[] = {
        [CHECK_UNKNOWN] = "unknown",
        [CHECK_EXACT] = "exact",
        [CHECK_TOLERANCE] = "tolerance",
        [CHECK_REPLAY] = "replay",
    };
    return json_pack("{ss so}", "method", method_names[job->check_method], "detects_lost_term",
                     job->check_method == CHECK_UNKNOWN ? json_null() : json_true());
}

void job_release(struct job *job)
{
    job_wait(job);
    while (job->holdings) {
        struct holding *holding = job->holdings;
        job->holdings = holding->next;
        holding->release(holding->resource);
        free(holding);
    }
    json_decref(job->params);
}
