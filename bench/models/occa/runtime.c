/* OCCA, through its C API. Every queue is the device's own stream. */
#include "bench/models/framework.h"
#include "bench/models/occa/jit.h"

#include <occa/defines/occa.hpp>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static int count_devices(char *why)
{
    static const char *const needed[] = {JIT_COMPILER, INSTALLED_OCCA "include/occa"};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (access(needed[i], X_OK) != 0) {
            snprintf(why, REASON_BYTES, "OCCA compiles its kernels as it runs, and there is no %s",
                     needed[i]);
            return 0;
        }
    return worker_target.count(why);
}

static void open_device(const struct device *device)
{
    jit_start();
    char properties[REASON_BYTES];
    snprintf(properties, sizeof properties, "{mode: '%s', device_id: %d}", BACKEND, device->index);
    occaSetDeviceFromString(properties);
    const char *mode = occaDeviceMode(occaGetDevice());
    if (strcasecmp(mode, BACKEND) != 0)
        fatal(OUTCOME_CANNOT_RUN, "OCCA fell back from %s to its %s mode", BACKEND, mode);
}

static const char *runtime(void)
{
    return "OCCA " OCCA_VERSION_STR;
}

static bool is_on_device(const struct buffer *buffer)
{
    return buffer->kind == MEMORY_EXPLICIT;
}

static void allocate(struct buffer *buffer)
{
    occaMemory *memory = malloc(sizeof *memory);
    if (!memory)
        fatal(OUTCOME_FAILED, "out of memory");
    occaJson properties = occaJsonParse(is_on_device(buffer) ? "{}" : "{host: true}");
    *memory = occaMalloc(pages_needed(buffer), NULL, properties);
    occaFree(&properties);
    pages_adopt(buffer, occaMemoryPtr(*memory));
    buffer->native = memory;
}

static void release(struct buffer *buffer)
{
    occaFree(buffer->native);
    free(buffer->native);
}

static occaMemory memory_of(const struct buffer *buffer)
{
    return *(const occaMemory *)buffer->native;
}

static size_t offset_of(const struct buffer *buffer, const char *address)
{
    return (size_t)(address - (const char *)occaMemoryPtr(memory_of(buffer)));
}

static void copy_bytes(struct queue *queue, const struct copy *copy)
{
    (void)queue;
    char *to = (char *)copy->to->data + copy->to_offset;
    const char *from = (const char *)copy->from->data + copy->from_offset;
    if (is_on_device(copy->to) && is_on_device(copy->from))
        occaCopyMemToMem(memory_of(copy->to), memory_of(copy->from), copy->bytes,
                         offset_of(copy->to, to), offset_of(copy->from, from), occaDefault);
    else if (is_on_device(copy->to))
        occaCopyPtrToMem(memory_of(copy->to), from, copy->bytes, offset_of(copy->to, to),
                         occaDefault);
    else if (is_on_device(copy->from))
        occaCopyMemToPtr(to, memory_of(copy->from), copy->bytes, offset_of(copy->from, from),
                         occaDefault);
    else
        memcpy(to, from, copy->bytes);
}

static void wait_for(struct queue *queue)
{
    (void)queue;
    occaFinish();
}

static const struct model occa_model = {
    .name = "occa",
    .backend = BACKEND,
    .compiler = jit_compiler_name,
    .flags = jit_flags,
    FRAMEWORK_TRAITS,
    .count_devices = count_devices,
    .open = open_device,
    .runtime = runtime,
    .allocate = allocate,
    .release = release,
    .wait = wait_for,
    .copy = copy_bytes,
    .jit = &jit_seconds,
};

const struct model *const worker_model = &occa_model;
