/* OpenACC. Compute regions and copies are complete on return, so a queue is empty. */
#include "bench/harness/fatal.h"
#include "bench/models/compiler.h"
#include "bench/models/host/pages.h"
#include "bench/models/targets/ranges.h"

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Tests check the kernels on the host, in a program that makes no records. */
#ifdef ACC_ON_HOST
#define DEVICE_TYPE acc_device_host
#elif defined(OFFLOAD_TO_AMD)
#define DEVICE_TYPE acc_device_radeon
#else
#define DEVICE_TYPE acc_device_nvidia
#endif

static int count_devices(char *why)
{
    int present = worker_target.count(why);
    int usable = present ? acc_get_num_devices(DEVICE_TYPE) : 0;
    if (usable == present)
        return present;
    snprintf(why, REASON_BYTES,
             "OpenACC can use %d devices and the driver shows %d; GCC needs its libgomp plug-in",
             usable, present);
    return 0;
}

static void open_device(const struct device *device)
{
    acc_set_device_num(device->index, DEVICE_TYPE);
    int on_host = 1;
#pragma acc parallel num_gangs(1) copyout(on_host)
    on_host = acc_on_device(acc_device_host);
    if (on_host && !worker_model->emulated)
        fatal(OUTCOME_CANNOT_RUN, "offload to %s fell back to the host", device->identity.name);
}

static const char *runtime(void)
{
    static char name[sizeof "OpenACC YYYYMM"];
    snprintf(name, sizeof name, "OpenACC %d", _OPENACC);
    return name;
}

static bool is_on_device(const struct buffer *buffer)
{
    return buffer->kind == MEMORY_EXPLICIT;
}

/* OpenACC cannot ask for pinned memory. */
static void allocate(struct buffer *buffer)
{
    pages_adopt(buffer, (is_on_device(buffer) ? acc_malloc : malloc)(pages_needed(buffer)));
}

static void release(struct buffer *buffer)
{
    (is_on_device(buffer) ? acc_free : free)(buffer->native);
}

/* GCC 12 lacks acc_memcpy_device(). */
static void copy_on_device(char *to, const char *from, size_t bytes)
{
#pragma acc parallel loop deviceptr(to, from)
    for (size_t i = 0; i < bytes; i++)
        to[i] = from[i];
}

static void copy_bytes(struct queue *queue, const struct copy *copy)
{
    (void)queue;
    char *to = (char *)copy->to->data + copy->to_offset;
    char *from = (char *)copy->from->data + copy->from_offset;
    if (is_on_device(copy->to) && is_on_device(copy->from))
        copy_on_device(to, from, copy->bytes);
    else if (is_on_device(copy->to))
        acc_memcpy_to_device(to, from, copy->bytes);
    else if (is_on_device(copy->from))
        acc_memcpy_from_device(to, from, copy->bytes);
    else
        memcpy(to, from, copy->bytes);
}

static const struct model acc_model = {
    .name = "acc",
    .compiler = COMPILER_NAME,
    .flags = KERNEL_FLAGS,
    .kernel_memory = 1U << MEMORY_EXPLICIT,
    .chooses_shape = true,
    .module_directory = MODULE_DIRECTORY,
    .count_devices = count_devices,
    .open = open_device,
    .runtime = runtime,
    .allocate = allocate,
    .release = release,
    .copy = copy_bytes,
#ifdef ACC_ON_HOST
    .emulated = true,
#else
    .mark_range = profiler_mark_range,
#endif
};

const struct model *const worker_model = &acc_model;
