/* The vendor's own device copy and reduction, as a yardstick for stream's copy and dot: the same
 * bytes, by the same clock, and checked. `offbench gpu-check` starts it, and reads one line of JSON
 * for each primitive from the file CHANNEL. */
#include "bench/models/gpu/reduce.h"

extern "C" {
#include "bench/harness/clock.h"
#include "bench/harness/devices.h"
#include "bench/harness/fatal.h"
}

#include <algorithm>
#include <errno.h>
#include <iostream> /* which rocPRIM 5 uses without including */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__HIPCC__) && !defined(EMULATED_WARP) && __has_include(<rocprim/rocprim.hpp>)
#include <rocprim/device/device_reduce.hpp>
#define LIBRARY "rocprim::reduce"
#define library_sum(scratch, bytes, from, to, count, stream)                                       \
    rocprim::reduce(scratch, bytes, from, to, 0.0, count, rocprim::plus<double>(), stream)
#elif defined(__NVCC__) && __has_include(<cub/device/device_reduce.cuh>)
#include <cub/device/device_reduce.cuh>
#define LIBRARY "cub::DeviceReduce::Sum"
#define library_sum cub::DeviceReduce::Sum
#endif

enum { SAMPLES = 51, MAX_ELEMENTS = 1 << 29 };

static FILE *channel;

GPU_KERNEL count_up(double *values, int64_t n)
{
    GPU_FOR_THREADS (i, 0, n)
        values[i] = (double)(i % 256);
}

GPU_KERNEL count_differences(const double *a, const double *b, int64_t n, gpu_reduction reduction)
{
    double differences = 0;
    GPU_FOR_THREADS (i, 0, n)
        differences += a[i] != b[i];
    gpu_reduce<gpu_sum>(differences, reduction);
}

/* The process's end frees it. */
static struct buffer allocate(struct queue *queue, enum memory_kind kind, size_t bytes)
{
    struct buffer buffer = {nullptr, bytes, kind, queue->device, nullptr};
    worker_model->allocate(&buffer);
    return buffer;
}

template <typename Work>
static double median_seconds(struct queue *queue, Work work)
{
    double samples[SAMPLES];
    worker_model->wait(queue);
    for (double &sample : samples) {
        double start = clock_seconds();
        work();
        worker_model->wait(queue);
        sample = clock_seconds() - start;
    }
    std::sort(samples, samples + SAMPLES);
    return samples[SAMPLES / 2];
}

static void report(const char *name, const char *kernel, bool is_right, size_t bytes,
                   double seconds)
{
    if (!is_right)
        fatal(OUTCOME_FAILED, "%s gave a wrong result", name);
    fprintf(channel,
            R"({"name": "%s", "kernel": "%s", "value": %.6g, "unit": "GB/s"})"
            "\n",
            name, kernel, bytes / seconds / 1e9);
    if (fflush(channel))
        fatal(OUTCOME_FAILED, "cannot write the result of %s: %s", name, strerror(errno));
}

static void time_copy(const struct launch *launch, const struct buffer *from, double *result)
{
    struct buffer to = allocate(launch->queue, MEMORY_EXPLICIT, from->bytes / 2);
    struct copy copy = {&to, 0, from, 0, to.bytes};
    double seconds =
        median_seconds(launch->queue, [&] { worker_model->copy(launch->queue, &copy); });

    int64_t n = to.bytes / sizeof(double);
    gpu_shape shape = gpu_resident(launch, n);
    GPU_LAUNCH(count_differences, shape, to.data, from->data, n, gpu_reduction_to(result, shape));
    worker_model->wait(launch->queue);
    report(GPU_MODEL "MemcpyAsync", "copy", *result == 0, from->bytes, seconds);
}

#ifdef LIBRARY
static void time_sum(struct queue *queue, const struct buffer *values, double *result)
{
    const double *from = (const double *)values->data;
    int count = (int)(values->bytes / sizeof(double));
    void *scratch = nullptr;
    size_t bytes = 0;
    auto sum = [&] {
        GPU_CHECK(library_sum(scratch, bytes, from, result, count, gpu_stream(queue)));
    };
    sum(); /* without scratch, it only says how much it needs */
    scratch = allocate(queue, MEMORY_EXPLICIT, bytes).data;
    double seconds = median_seconds(queue, sum), rest = count % 256;
    double expected = count / 256 * (255.0 * 256 / 2) + rest * (rest - 1) / 2;
    report(LIBRARY, "dot", *result == expected, values->bytes, seconds);
}
#else
static void time_sum(struct queue *, const struct buffer *, double *)
{
    fputs(R"({"kernel": "dot", "reason": "CUB or rocPRIM was not installed at build time"})"
          "\n",
          channel);
}
#endif

int main(int count, char **arguments)
{
    char *end = nullptr;
    int64_t n = count == 4 ? strtoll(arguments[1], &end, 10) : 0;
    if (n < 1 || n > MAX_ELEMENTS || *end)
        fatal(OUTCOME_WRONG_REQUEST, "usage: %s ELEMENTS DEVICE CHANNEL, with 1 to %d elements",
              arguments[0], MAX_ELEMENTS);
    channel = fopen(arguments[3], "a");
    if (!channel)
        fatal(OUTCOME_WRONG_REQUEST, "cannot open %s: %s", arguments[3], strerror(errno));
    struct queue queue = {devices_open(atoi(arguments[2])), nullptr};
    struct launch launch = {&queue, 0, 0, 0};
    worker_model->create_queue(&queue);
    struct buffer values = allocate(&queue, MEMORY_EXPLICIT, 2 * n * sizeof(double));
    double *result = (double *)allocate(&queue, MEMORY_PINNED, sizeof(double)).data;
    GPU_LAUNCH(count_up, gpu_covering(&launch, 2 * n), values.data, 2 * n);
    time_copy(&launch, &values, result);
    time_sum(&queue, &values, result);
}
