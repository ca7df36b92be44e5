/* A stand-in for libnvidia-ml.so.1. NVIDIA's header gives it the real names, types and numbers. */
#include "tests/energy/rig.h"
#include "tests/gpu/drivers/standin.h"

#include <math.h>
#include <nvml.h>

enum { BUS = 3 };

static struct standin gpus[MAX_GPUS];
static int count;

#define GIVE(to, value) (*(to) = (value), NVML_SUCCESS)

static long bus_of(nvmlDevice_t device)
{
    return number((const struct standin *)device, BUS);
}

nvmlReturn_t nvmlInit_v2(void)
{
    count = visible_gpus(gpus, "", 0);
    return standin_is("mismatched") ? NVML_ERROR_LIB_RM_VERSION_MISMATCH : NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t error)
{
    return error == NVML_ERROR_NOT_SUPPORTED ? "Not Supported" : "Error";
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, nvmlDevice_t *device)
{
    unsigned domain, bus, slot, function;
    if (sscanf(bus_id, "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4)
        return NVML_ERROR_INVALID_ARGUMENT;
    for (int i = 0; i < count && !standin_is("elsewhere"); i++)
        if (number(&gpus[i], BUS) == bus)
            return GIVE(device, (nvmlDevice_t)&gpus[i]);
    return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    if (standin_is("unsupported"))
        return NVML_ERROR_NOT_SUPPORTED;
    if (standin_has_become("lost"))
        return NVML_ERROR_GPU_IS_LOST;
    unsigned long long start = standin_is("wrapping") ? -100000ULL : 5000000000;
    return GIVE(energy, (standin_has_become("reset") ? 0 : start) +
                            llround(1e3 * standin_joules(bus_of(device))));
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock)
{
    if (type == NVML_CLOCK_SM)
        return GIVE(clock, standin_has_become("hot") ? 600 : 1000 + bus_of(device));
    return type == NVML_CLOCK_MEM ? GIVE(clock, 1215) : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *limit)
{
    return GIVE(limit, bus_of(device) * 1000000);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *reasons)
{
    return GIVE(reasons,
                nvmlClocksEventReasonGpuIdle | nvmlClocksEventReasonApplicationsClocksSetting |
                    (standin_is("capped") ? nvmlClocksEventReasonSwPowerCap : 0) |
                    (standin_is("overheated") ? nvmlClocksEventReasonSwThermalSlowdown : 0) |
                    (standin_has_become("hot") ? nvmlClocksEventReasonSwThermalSlowdown : 0));
}

/* As in a container, no id is the caller's. */
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *process_count,
                                                     nvmlProcessInfo_t *processes)
{
    (void)device;
    if (standin_is("unsupported"))
        return NVML_ERROR_NOT_SUPPORTED;
    unsigned capacity = *process_count;
    *process_count = standin_is("shared") ? 2 : 1;
    if (capacity < *process_count)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < *process_count; i++)
        processes[i] = (nvmlProcessInfo_t){.pid = 5000000 + i};
    return NVML_SUCCESS;
}
