/* Energy and clocks through NVML. */
#include "bench/models/identity.h"
#include "bench/models/meter.h"
#include "bench/models/targets/driver.h"

#define NVML "libnvidia-ml.so.1"

/* From nvml.h, which a worker must build without. The tests' stand-in includes it. */
enum { CLOCK_SM = 1, CLOCK_MEMORY = 2 };
enum { POWER_CAP = 0x4, SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };
struct process_info {
    unsigned pid;
    unsigned long long memory_bytes;
    unsigned gpu_instance, compute_instance;
};

static struct {
    int (*nvmlInit_v2)(void);
    const char *(*nvmlErrorString)(int error);
    int (*nvmlDeviceGetHandleByPciBusId_v2)(const char *bus_id, void **device);
    int (*nvmlDeviceGetTotalEnergyConsumption)(void *device, unsigned long long *millijoules);
    int (*nvmlDeviceGetClockInfo)(void *device, int clock, unsigned *mhz);
    int (*nvmlDeviceGetEnforcedPowerLimit)(void *device, unsigned *milliwatts);
    int (*nvmlDeviceGetCurrentClocksThrottleReasons)(void *device, unsigned long long *reasons);
    int (*nvmlDeviceGetComputeRunningProcesses_v3)(void *device, unsigned *count,
                                                   struct process_info *processes);
} nvml;

static bool bind_library(void *library)
{
#define BIND(name) DRIVER_BIND(library, nvml, name)
    BIND(nvmlDeviceGetComputeRunningProcesses_v3); /* optional */
    BIND(nvmlDeviceGetCurrentClocksThrottleReasons);
    /* That one is deprecated in favour of this, which older drivers lack. */
    if (!nvml.nvmlDeviceGetCurrentClocksThrottleReasons)
        *(void **)&nvml.nvmlDeviceGetCurrentClocksThrottleReasons =
            dlsym(library, "nvmlDeviceGetCurrentClocksEventReasons");
    return nvml.nvmlDeviceGetCurrentClocksThrottleReasons && BIND(nvmlInit_v2) &&
           BIND(nvmlErrorString) && BIND(nvmlDeviceGetHandleByPciBusId_v2) &&
           BIND(nvmlDeviceGetTotalEnergyConsumption) && BIND(nvmlDeviceGetClockInfo) &&
           BIND(nvmlDeviceGetEnforcedPowerLimit);
}

static bool succeeded(int error, const char *failure, char *why)
{
    if (error)
        snprintf(why, REASON_BYTES, "NVML %s: %s", failure, nvml.nvmlErrorString(error));
    return !error;
}

static bool start_library(char *why)
{
    static bool started;
    if (started)
        return true;
    void *library = dlopen(NVML, RTLD_NOW);
    if (library && bind_library(library))
        started = succeeded(nvml.nvmlInit_v2(), "cannot start", why);
    else
        snprintf(why, REASON_BYTES, "%s",
                 library ? NVML " is too old"
                         : "no " NVML ": a container needs the driver capability `utility`");
    return started;
}

static bool read_count(const struct meter *meter, uint64_t *count)
{
    unsigned long long millijoules = 0;
    int error = nvml.nvmlDeviceGetTotalEnergyConsumption(meter->handle, &millijoules);
    *count = millijoules;
    return !error;
}

static struct condition read_condition(const struct meter *meter)
{
    struct condition condition = CONDITION_UNKNOWN;
    unsigned number;
    unsigned long long reasons;
    if (!nvml.nvmlDeviceGetClockInfo(meter->handle, CLOCK_SM, &number))
        condition.clock_mhz = number;
    if (!nvml.nvmlDeviceGetClockInfo(meter->handle, CLOCK_MEMORY, &number))
        condition.memory_clock_mhz = number;
    if (!nvml.nvmlDeviceGetEnforcedPowerLimit(meter->handle, &number))
        condition.power_limit = number / 1e3;
    if (!nvml.nvmlDeviceGetCurrentClocksThrottleReasons(meter->handle, &reasons)) {
        condition.slowed = (reasons & (SLOWDOWN | THERMAL | POWER_BRAKE)) != 0;
        condition.throttled = condition.slowed || reasons & POWER_CAP;
    }
    return condition;
}

/* In a container the ids are those of another PID namespace, so they can only be counted. */
static int count_processes(const struct meter *meter)
{
    enum { MAX_PROCESSES = 256 };
    struct process_info processes[MAX_PROCESSES];
    unsigned count = MAX_PROCESSES;
    if (!nvml.nvmlDeviceGetComputeRunningProcesses_v3 ||
        nvml.nvmlDeviceGetComputeRunningProcesses_v3(meter->handle, &count, processes))
        return 0;
    return (int)count;
}

void nvidia_open_meter(const struct identity *gpu, struct meter *meter)
{
    *meter = (struct meter){.method = "nvml", .read_count = read_count, .joules_per_count = 1e-3};
    if (!start_library(meter->why) ||
        !succeeded(nvml.nvmlDeviceGetHandleByPciBusId_v2(gpu->bus_id, &meter->handle),
                   "cannot find the GPU", meter->why))
        return;
    meter->read_condition = read_condition;
    if (strncmp(gpu->uuid, "MIG-", strlen("MIG-")) == 0) {
        snprintf(meter->why, REASON_BYTES, "a MIG slice shares its card's meter");
        return;
    }
    /* Not for a MIG slice: the card's list also holds the processes of other, isolated slices. */
    meter->count_processes = count_processes;
    succeeded(nvml.nvmlDeviceGetTotalEnergyConsumption(meter->handle, &(unsigned long long){0}),
              "cannot read the energy counter", meter->why);
}
