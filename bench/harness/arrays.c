#include "bench/harness/arrays.h"

#include "bench/models/host/threads.h"

#include <stdatomic.h>
#include <string.h>

enum { STAGING_BYTES = 8 << 20, MIN_THREADED_BYTES = 32 << 10 };

struct visit {
    struct array array;
    array_writer *write;
    array_reader *read;
    const void *write_context;
    void *read_context;

    char *values; /* the piece now in host memory */
    struct span span;
    atomic_bool passed;
};

static void visit_part(int thread, int threads, void *context)
{
    struct visit *visit = context;
    struct span part = span_of(visit->span.count, thread, threads);
    char *values = visit->values + (size_t)part.first * visit->array.element_bytes;
    part.first += visit->span.first;
    if (!part.count)
        return;
    if (visit->write)
        visit->write(values, part, visit->write_context);
    else if (!visit->read(values, part, visit->read_context))
        visit->passed = false;
}

static void visit_piece(struct visit *visit, char *values, struct span span)
{
    visit->values = values;
    visit->span = span;
    if ((size_t)span.count * visit->array.element_bytes < MIN_THREADED_BYTES)
        visit_part(0, 1, visit);
    else
        threads_run(visit_part, visit);
}

static struct queue *queue_for(struct job *job, const struct device *device)
{
    for (int i = 0; i < job->queue_count; i++)
        if (job->queues[i].device == device)
            return &job->queues[i];
    return job_queue(job, device);
}

static void visit_staged(struct job *job, struct visit *visit)
{
    const struct array *array = &visit->array;
    struct queue *queue = queue_for(job, array->buffer->device);
    size_t wanted = (size_t)least(STAGING_BYTES, (int64_t)array->buffer->bytes);
    if (!job->staging || job->staging->bytes < wanted)
        job->staging = job_buffer(job, MEMORY_PINNED, wanted);
    int64_t step = (int64_t)(job->staging->bytes / array->element_bytes);

    for (int64_t done = 0; done < array->count && visit->passed; done += step) {
        struct span span = {array->first + done, least(step, array->count - done)};
        size_t offset = (size_t)span.first * array->element_bytes;
        size_t bytes = (size_t)span.count * array->element_bytes;
        if (visit->write) {
            visit_piece(visit, job->staging->data, span);
            queue_copy(queue, (struct copy){array->buffer, offset, job->staging, 0, bytes});
            queue_wait(queue);
        } else {
            queue_copy(queue, (struct copy){job->staging, 0, array->buffer, offset, bytes});
            queue_wait(queue);
            visit_piece(visit, job->staging->data, span);
        }
    }
}

/* A CPU device's memory is ours too. Small buffers still take the GPUs' path, which tests it. */
static bool is_visited_in_place(const struct buffer *buffer)
{
    return buffer_is_on_host(buffer) ||
           (!buffer->device->identity.is_gpu && buffer->bytes > STAGING_BYTES);
}

static bool visit_array(struct job *job, struct visit visit)
{
    const struct array *array = &visit.array;
    visit.passed = true;
    job_wait(job);
    if (!array->count)
        return true;
    if (is_visited_in_place(array->buffer))
        visit_piece(&visit,
                    (char *)array->buffer->data + (size_t)array->first * array->element_bytes,
                    (struct span){array->first, array->count});
    else
        visit_staged(job, &visit);
    return visit.passed;
}

void array_fill(struct job *job, struct array array, array_writer *write, const void *context)
{
    visit_array(job, (struct visit){array, .write = write, .write_context = context});
}

bool array_inspect(struct job *job, struct array array, array_reader *read, void *context)
{
    return visit_array(job, (struct visit){array, .read = read, .read_context = context});
}

static void write_poison(void *values, struct span span, const void *context)
{
    const struct array *array = context;
    memset(values, 0xff, (size_t)span.count * array->element_bytes);
}

void array_poison(struct job *job, struct array array)
{
    array_fill(job, array, write_poison, &array);
}

struct download {
    struct array array;
    char *values;
};

static bool read_out(const void *values, struct span span, void *context)
{
    const struct download *download = context;
    size_t each = download->array.element_bytes;
    memcpy(download->values + (size_t)(span.first - download->array.first) * each, values,
           (size_t)span.count * each);
    return true;
}

void array_download(struct job *job, struct array array, void *values)
{
    array_inspect(job, array, read_out, &(struct download){array, values});
}
