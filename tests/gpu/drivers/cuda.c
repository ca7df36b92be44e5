/* A stand-in for libcuda.so.1. The toolkit's header gives it the real names, types and numbers. */
#include "tests/gpu/drivers/cuda.h"

#include "tests/gpu/drivers/standin.h"

/* A UUID is given as one byte, which is repeated. */
enum { NAME, CARD_UUID, OWN_UUID, BUS, GIB, MULTIPROCESSORS, ARCHITECTURE };

static struct standin gpus[MAX_GPUS];
static int count;
static _Thread_local const struct standin *current;

CUresult cuInit(unsigned flags)
{
    count = visible_gpus(gpus, "CUDA_VISIBLE_DEVICES", OWN_UUID);
    if (getenv("STANDIN_MISMATCH"))
        return count = 0, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    return count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    return GIVE(text, error == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ? "driver mismatch" : "error");
}

CUresult cuDriverGetVersion(int *version)
{
    return GIVE(version, 12040);
}

CUresult cuDeviceGetCount(int *devices)
{
    return GIVE(devices, count);
}

/* A handle is not an index. */
enum { FIRST_HANDLE = 70 };
#define GPU(device) (&gpus[(device) - FIRST_HANDLE])

CUresult cuDeviceGet(CUdevice *device, int index)
{
    return index < count ? GIVE(device, FIRST_HANDLE + index) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device)
{
    snprintf(name, bytes, "%s", GPU(device)->field[NAME]);
    return CUDA_SUCCESS;
}

/* CUDA 13's header gives this name to the second version. */
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    memset(uuid, (int)number(GPU(device), CARD_UUID), sizeof *uuid);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    memset(uuid, (int)number(GPU(device), OWN_UUID), sizeof *uuid);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int bytes, CUdevice device)
{
    snprintf(text, bytes, "0000:%02lX:00.0", number(GPU(device), BUS));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    long architecture = number(GPU(device), ARCHITECTURE);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return GIVE(value, 32);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return GIVE(value, number(GPU(device), MULTIPROCESSORS));
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return GIVE(value, architecture / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return GIVE(value, architecture % 10);
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
        return GIVE(value, architecture >= 90);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
        return GIVE(value, INT32_MAX);
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
        return GIVE(value, REGISTERS);
    default:
        return GIVE(value, 1024); /* the other limits that OpenMP's runtime asks for */
    }
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    return GIVE(bytes, number(GPU(device), GIB) << 30);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    note("context %d", GPU(device)->index);
    return GIVE(context, (CUcontext)GPU(device));
}

/* CUDA 13's header gives this name to a later version. */
#undef cuCtxCreate
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    current = GPU(device);
    return cuDevicePrimaryCtxRetain(context, device);
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    return GIVE(context, (CUcontext)current);
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    return GIVE(&current, (const struct standin *)context);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return current ? GIVE(device, FIRST_HANDLE + (int)(current - gpus))
                   : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned teams, unsigned teams_y, unsigned teams_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra)
{
    note("launch %d %u %u", current->index, teams, x * y * z);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    return cuCtxSetCurrent(context);
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    *context = (CUcontext)current;
    return GIVE(&current, NULL);
}

CUresult cuMemGetInfo(size_t *available, size_t *total)
{
    if (!current)
        return CUDA_ERROR_INVALID_CONTEXT;
    *total = number(current, GIB) << 30;
    return GIVE(available, *total / 2);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    *flags = 0;
    return GIVE(active, 0);
}
