/* Names NVIDIA GPUs through the driver API. The CUDA runtime and OpenMP's both sit on it, so all
 * three number devices alike, under any CUDA_VISIBLE_DEVICES. */
#include "bench/harness/fatal.h"
#include "bench/models/identity.h"
#include "bench/models/meter.h"
#include "bench/models/targets/driver.h"
#include "bench/models/targets/ranges.h"

#include <ctype.h>
#include <stdlib.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

/* From cuda.h, which a worker must build without. The tests' stand-in driver includes it. */
enum {
    ERROR_NO_DEVICE = 100,
    ATTRIBUTE_WARP_SIZE = 10,
    ATTRIBUTE_MULTIPROCESSORS = 16,
    ATTRIBUTE_MINOR = 76,
    ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
    UUID_BYTES = 16
};

static struct {
    int (*cuInit)(unsigned flags);
    int (*cuGetErrorString)(int error, const char **text);
    int (*cuDriverGetVersion)(int *version);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGet)(int *device, int index);
    int (*cuDeviceGetName)(char *name, int bytes, int device);
    int (*cuDeviceGetUuid)(unsigned char *uuid, int device);    /* the whole card's */
    int (*cuDeviceGetUuid_v2)(unsigned char *uuid, int device); /* a MIG slice's own */
    int (*cuDeviceGetPCIBusId)(char *bus_id, int bytes, int device);
    int (*cuDeviceGetAttribute)(int *value, int attribute, int device);
    int (*cuDeviceTotalMem_v2)(size_t *bytes, int device);
    int (*cuDevicePrimaryCtxRetain)(void **context, int device);
    int (*cuDevicePrimaryCtxRelease_v2)(int device);
    int (*cuCtxPushCurrent_v2)(void *context);
    int (*cuCtxPopCurrent_v2)(void **context);
    int (*cuCtxGetDevice)(int *device);
    int (*cuCtxSynchronize)(void);
    int (*cuMemGetInfo_v2)(size_t *free, size_t *total);
} cuda;

#define ADVICE "in a container, pass --gpus all (Apptainer: --nv) or request nvidia.com/gpu"

static const char *describe_error(int error)
{
    const char *text = NULL;
    return cuda.cuGetErrorString(error, &text) == 0 && text ? text : "unknown error";
}

#define CALL(function, ...) require(cuda.function(__VA_ARGS__), #function)

static void require(int error, const char *function)
{
    if (error)
        fatal(OUTCOME_CANNOT_RUN, "the NVIDIA driver's %s failed: %s", function,
              describe_error(error));
}

static bool bind_driver(void *library)
{
#define BIND(name) DRIVER_BIND(library, cuda, name)
    return BIND(cuInit) && BIND(cuGetErrorString) && BIND(cuDriverGetVersion) &&
           BIND(cuDeviceGetCount) && BIND(cuDeviceGet) && BIND(cuDeviceGetName) &&
           BIND(cuDeviceGetUuid) && BIND(cuDeviceGetUuid_v2) && BIND(cuDeviceGetPCIBusId) &&
           BIND(cuDeviceGetAttribute) && BIND(cuDeviceTotalMem_v2) &&
           BIND(cuDevicePrimaryCtxRetain) && BIND(cuDevicePrimaryCtxRelease_v2) &&
           BIND(cuCtxPushCurrent_v2) && BIND(cuCtxPopCurrent_v2) && BIND(cuCtxGetDevice) &&
           BIND(cuCtxSynchronize) && BIND(cuMemGetInfo_v2);
}

static int start_driver(char *why)
{
    void *library = dlopen(NVIDIA_DRIVER, RTLD_NOW);
    if (!library) {
        snprintf(why, REASON_BYTES, "no NVIDIA driver (" NVIDIA_DRIVER "): " ADVICE);
        return 0;
    }
    if (!bind_driver(library)) {
        snprintf(why, REASON_BYTES, "the NVIDIA driver is too old: %s", dlerror());
        return 0;
    }
    int devices = 0, error = cuda.cuInit(0);
    if (!error)
        error = cuda.cuDeviceGetCount(&devices);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (error && error != ERROR_NO_DEVICE)
        snprintf(why, REASON_BYTES, "the NVIDIA driver cannot start (%s): " ADVICE,
                 describe_error(error));
    else if (visible)
        snprintf(why, REASON_BYTES, "no NVIDIA GPU under CUDA_VISIBLE_DEVICES=\"%.200s\"", visible);
    else
        snprintf(why, REASON_BYTES, "the NVIDIA driver shows no GPU: " ADVICE);
    return devices;
}

static int count(char *why)
{
    return driver_count(start_driver, why);
}

static int device_at(int index)
{
    char why[REASON_BYTES];
    if (count(why) == 0)
        fatal(OUTCOME_CANNOT_RUN, "%s", why);
    int device;
    CALL(cuDeviceGet, &device, index);
    return device;
}

static int attribute(int device, int which)
{
    int value;
    CALL(cuDeviceGetAttribute, &value, which, device);
    return value;
}

/* As nvidia-smi -L prints it. */
static void format_uuid(char *text, const char *prefix, const unsigned char *uuid)
{
    text += sprintf(text, "%s", prefix);
    for (int i = 0; i < UUID_BYTES; i++)
        text += sprintf(text, i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
                        uuid[i]);
}

/* A driver may give a slice its card's name, under which it would be judged against the card. */
static void name_device(int device, struct identity *identity)
{
    char name[128] = "";
    unsigned char card[UUID_BYTES], own[UUID_BYTES];
    CALL(cuDeviceGetName, name, sizeof name - 1, device);
    CALL(cuDeviceGetUuid, card, device);
    CALL(cuDeviceGetUuid_v2, own, device);
    if (!name[0])
        snprintf(name, sizeof name, "NVIDIA sm_%d%d with %d SMs",
                 attribute(device, NVIDIA_ATTRIBUTE_MAJOR), attribute(device, ATTRIBUTE_MINOR),
                 identity->multiprocessors);

    bool named_as_slice = strstr(name, " MIG ") != NULL;
    bool is_slice = named_as_slice || memcmp(card, own, UUID_BYTES) != 0;
    format_uuid(identity->uuid, is_slice ? "MIG" : "GPU", own);
    if (is_slice && !named_as_slice)
        snprintf(identity->name, sizeof identity->name, "%s MIG %dsm.%.0fgb", name,
                 identity->multiprocessors, (double)identity->memory_bytes / (1 << 30));
    else
        snprintf(identity->name, sizeof identity->name, "%s", name);
}

static void identify(int index, struct identity *identity)
{
    int device = device_at(index), version;
    size_t memory;
    CALL(cuDeviceTotalMem_v2, &memory, device);
    *identity = (struct identity){
        .is_gpu = true,
        .reads_system_memory = attribute(device, ATTRIBUTE_PAGEABLE_MEMORY_ACCESS),
        .memory_bytes = memory,
        .multiprocessors = attribute(device, ATTRIBUTE_MULTIPROCESSORS),
        .warp_size = attribute(device, ATTRIBUTE_WARP_SIZE),
    };
    name_device(device, identity);
    CALL(cuDeviceGetPCIBusId, identity->bus_id, sizeof identity->bus_id, device);
    for (char *letter = identity->bus_id; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    CALL(cuDriverGetVersion, &version);
    snprintf(identity->driver, sizeof identity->driver, "CUDA %d.%d", version / 1000,
             version / 10 % 100);
    append_module_version(identity->driver, sizeof identity->driver, "nvidia");
}

/* GCC's runtime has a context of its own, and making the primary one too would take a good part of
 * a second. That one is left as it was, since a runtime sets its own flags on a new one. */
static uint64_t free_memory(int index)
{
    int device = device_at(index), current;
    bool is_current = cuda.cuCtxGetDevice(&current) == 0 && current == device;
    void *context;
    size_t available, total;
    if (!is_current) {
        CALL(cuDevicePrimaryCtxRetain, &context, device);
        CALL(cuCtxPushCurrent_v2, context);
    }
    CALL(cuMemGetInfo_v2, &available, &total);
    if (!is_current) {
        CALL(cuCtxPopCurrent_v2, &context);
        CALL(cuDevicePrimaryCtxRelease_v2, device);
    }
    return available;
}

static void wait_for_context(void)
{
    int error = cuda.cuCtxSynchronize();
    if (error)
        fatal(OUTCOME_FAILED, "waiting for the GPU: %s", describe_error(error));
}

/* NVTX is a header that calls the profiler, if one is attached. */
void profiler_mark_range(__attribute__((unused)) const char *name)
{
#ifdef NVTX_VERSION
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
#endif
}

const struct target worker_target = {
    .name = "nvidia",
    .count = count,
    .identify = identify,
    .free_memory = free_memory,
    .wait = wait_for_context,
    .open_meter = nvidia_open_meter,
};
