/* The cuda and hip models. A queue is a stream, and any host thread may use any device. */
#include "bench/harness/fatal.h"
#include "bench/models/compiler.h"
#include "bench/models/gpu/reduce.h"
#include "bench/models/targets/ranges.h"

#include <stdio.h>
#include <string.h>

#if defined(__HIPCC__) && !defined(EMULATED_WARP)
#define GPU_COMPILER "hipcc " VERSION_TEXT(HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH)
#else
#define GPU_COMPILER COMPILER_NAME
#endif

struct gpu_queue {
    GPU(Stream_t) stream;
    unsigned *arrivals;
    double *partials;
    int64_t capacity; /* of partials */
};

static void require(GPU(Error_t) error, enum outcome otherwise, const char *what)
{
    if (error != GPU(Success))
        fatal(otherwise, GPU_MODEL ": %s: %s", what, GPU(GetErrorString)(error));
}

void gpu_check(GPU(Error_t) error, const char *what)
{
    require(error, OUTCOME_FAILED, what);
}

static void select_device(const struct device *device)
{
    static thread_local int current = -1;
    if (current != device->index)
        gpu_check(GPU(SetDevice)(device->index), "selecting the device");
    current = device->index;
}

static gpu_queue *native(struct queue *queue)
{
    return static_cast<gpu_queue *>(queue->native);
}

GPU(Stream_t) gpu_stream(struct queue *queue)
{
    select_device(queue->device);
    return native(queue)->stream;
}

static int count_devices(char *why)
{
    int shown = worker_target.count(why), usable = 0;
    if (shown == 0)
        return 0;
    GPU(Error_t) error = GPU(GetDeviceCount)(&usable);
    if (error != GPU(Success))
        snprintf(why, REASON_BYTES, "%s cannot start: %s", worker_model->runtime(),
                 GPU(GetErrorString)(error));
    else if (usable != shown)
        snprintf(why, REASON_BYTES,
                 "the driver shows %d GPUs and " GPU_MODEL " %d, so they cannot be told apart: "
                 "leave only the supported ones visible",
                 shown, usable);
    return error == GPU(Success) && usable == shown ? shown : 0;
}

static const char *runtime(void)
{
    static char text[32];
#ifdef __HIPCC__
    int version = HIP_VERSION;
    (void)hipRuntimeGetVersion(&version);
    snprintf(text, sizeof text, "HIP %d.%d", version / 10000000, version / 100000 % 100);
#else
    snprintf(text, sizeof text, "CUDA %d.%d", CUDART_VERSION / 1000, CUDART_VERSION / 10 % 100);
#endif
    return text;
}

static void allocate(struct buffer *buffer)
{
    size_t bytes = buffer->bytes ? buffer->bytes : 1;
    char what[64];
    snprintf(what, sizeof what, "allocating %zu bytes", bytes);
    select_device(buffer->device);
    if (buffer->kind == MEMORY_PINNED)
        gpu_check(gpu_allocate_pinned(&buffer->data, bytes), what);
    else if (buffer->kind == MEMORY_MANAGED)
        gpu_check(GPU(MallocManaged)(&buffer->data, bytes, GPU(MemAttachGlobal)), what);
    else
        gpu_check(GPU(Malloc)(&buffer->data, bytes), what);
}

static void release(struct buffer *buffer)
{
    select_device(buffer->device);
    bool is_pinned = buffer->kind == MEMORY_PINNED;
    gpu_check(is_pinned ? gpu_free_pinned(buffer->data) : GPU(Free)(buffer->data),
              "freeing memory");
}

static void wait(struct queue *queue)
{
    gpu_check(GPU(StreamSynchronize)(gpu_stream(queue)), "waiting for the device");
}

static bool is_busy(struct queue *queue)
{
    GPU(Error_t) state = GPU(StreamQuery)(gpu_stream(queue));
    if (state != GPU(ErrorNotReady))
        gpu_check(state, "asking after the device");
    return state == GPU(ErrorNotReady);
}

static void reserve_partials(gpu_queue *queue, int64_t teams)
{
    gpu_check(GPU(Malloc)((void **)&queue->partials, teams * sizeof(double)),
              "allocating a reduction's scratch");
    queue->capacity = teams;
}

static void create_queue(struct queue *queue)
{
    gpu_queue *own = new gpu_queue();
    queue->native = own;
    select_device(queue->device);
    gpu_check(GPU(StreamCreateWithFlags)(&own->stream, GPU(StreamNonBlocking)), "making a stream");
    gpu_check(GPU(Malloc)((void **)&own->arrivals, sizeof(unsigned)), "allocating a counter");
    gpu_check(GPU(MemsetAsync)(own->arrivals, 0, sizeof(unsigned), own->stream), "zeroing it");
    reserve_partials(own, GPU_FIRST_PARTIALS);
    wait(queue);
}

static void destroy_queue(struct queue *queue)
{
    gpu_queue *own = native(queue);
    wait(queue);
    gpu_check(GPU(Free)(own->partials), "freeing memory");
    gpu_check(GPU(Free)(own->arrivals), "freeing memory");
    gpu_check(GPU(StreamDestroy)(own->stream), "ending a stream");
    delete own;
}

/* The scratch only grows, so a large grid pays for it once, while warming up. */
gpu_reduction gpu_reduction_to(double *result, gpu_shape shape)
{
    gpu_queue *own = native(shape.queue);
    if (shape.teams > own->capacity) {
        wait(shape.queue);
        gpu_check(GPU(Free)(own->partials), "freeing memory");
        reserve_partials(own, shape.teams);
    }
    return {own->partials, own->arrivals, result};
}

static void copy(struct queue *queue, const struct copy *copy)
{
    gpu_check(GPU(MemcpyAsync)((char *)copy->to->data + copy->to_offset,
                               (char *)copy->from->data + copy->from_offset, copy->bytes,
                               GPU(MemcpyDefault), gpu_stream(queue)),
              "copying");
}

GPU_KERNEL report_warp_size(int *size)
{
    *size = GPU_WARP;
}

static void prove_kernels_run(const struct device *device)
{
    struct queue queue = {device, nullptr};
    struct buffer answer = {nullptr, sizeof(int), MEMORY_PINNED, device, nullptr};
    create_queue(&queue);
    allocate(&answer);
    int *warp_size = (int *)answer.data;
    *warp_size = 0;

    char what[IDENTITY_TEXT_BYTES + 128];
    snprintf(what, sizeof what,
             "no kernel runs on %s (is its architecture in NVIDIA_ARCHS or AMD_ARCHS?)",
             device->identity.name);
    require(gpu_launch(report_warp_size, {&queue, 1, 1}, warp_size), OUTCOME_CANNOT_RUN, what);
    require(GPU(StreamSynchronize)(gpu_stream(&queue)), OUTCOME_CANNOT_RUN, what);
    if (*warp_size != device->identity.warp_size)
        fatal(OUTCOME_CANNOT_RUN, "a kernel on %s reports a warp of %d threads, and the driver %d",
              device->identity.name, *warp_size, device->identity.warp_size);

    release(&answer);
    destroy_queue(&queue);
}

/* The PCI function, after the dot, is left out: HIP may give it as 0. */
static void prove_identity(const struct device *device)
{
    char bus_id[32] = "";
    require(GPU(DeviceGetPCIBusId)(bus_id, sizeof bus_id, device->index), OUTCOME_CANNOT_RUN,
            "asking for the device's bus");
    if (device->identity.bus_id[0] &&
        strncasecmp(bus_id, device->identity.bus_id, strcspn(bus_id, ".")))
        fatal(OUTCOME_CANNOT_RUN, "device %d is at %s for " GPU_MODEL " but at %s for the driver",
              device->index, bus_id, device->identity.bus_id);
}

static void open_device(const struct device *device)
{
    prove_identity(device);
    select_device(device);
#ifdef __HIPCC__
    /* CUDA spins while it waits. HIP would soon sleep, and waking would be timed with the kernel.
     */
    require(hipSetDeviceFlags(hipDeviceScheduleSpin), OUTCOME_CANNOT_RUN, "setting up the device");
#endif
    prove_kernels_run(device);
}

[[maybe_unused]] static struct model describe_model(void)
{
    struct model model = {};
    model.name = GPU_MODEL;
    model.compiler = GPU_COMPILER;
    model.flags = KERNEL_FLAGS;
    model.kernel_memory = 1U << MEMORY_EXPLICIT | 1U << MEMORY_MANAGED | 1U << MEMORY_SYSTEM;
    model.pins_memory = true;
    model.overlaps_host = true;
#ifdef EMULATED_WARP
    model.emulated = true;
#endif
    model.count_devices = count_devices;
    model.open = open_device;
    model.runtime = runtime;
    model.allocate = allocate;
    model.release = release;
    model.create_queue = create_queue;
    model.destroy_queue = destroy_queue;
    model.wait = wait;
    model.is_busy = is_busy;
    model.copy = copy;
    model.mark_range = profiler_mark_range;
    return model;
}

/* HIP's pass for the device would take these constants for its own. */
#ifndef __HIP_DEVICE_COMPILE__
static const struct model gpu_model = describe_model();
const struct model *const worker_model = &gpu_model;
#endif
