/* Energy and clocks through AMD SMI. */
#include "bench/models/identity.h"
#include "bench/models/meter.h"
#include "bench/models/targets/amd_smi.h"
#include "bench/models/targets/driver.h"

#include <stdlib.h>

static struct smi_functions smi;

static bool bind_library(void *library)
{
#define BIND(name) DRIVER_BIND(library, smi, name)
    return BIND(amdsmi_init) && BIND(amdsmi_status_code_to_string) &&
           BIND(amdsmi_get_processor_handle_from_bdf) && BIND(amdsmi_get_energy_count) &&
           BIND(amdsmi_get_power_cap_info) && BIND(amdsmi_get_gpu_metrics_info);
}

/* Returns whether `status` is success; otherwise writes `failure` and its cause to `reason`. */
static bool check_status(int status, const char *failure, char *reason)
{
    const char *text = nullptr;
    if (status)
        snprintf(reason, REASON_BYTES, "AMD SMI %s: %s", failure,
                 smi.amdsmi_status_code_to_string(status, &text) == 0 && text ? text
                                                                              : "unknown error");
    return !status;
}

static bool start_library(char *reason)
{
    /* Version 25 is that of ROCm 6.4. A later one than 27 may have another interface. */
    static const char *const names[] = {"libamd_smi.so.27", "libamd_smi.so.26", "libamd_smi.so.25"};
    static bool started;
    if (started)
        return true;
    void *library = nullptr;
    for (size_t i = 0; !library && i < sizeof names / sizeof *names; i++)
        library = dlopen(names[i], RTLD_NOW);
    if (library && bind_library(library))
        started = check_status(smi.amdsmi_init(SMI_INIT_AMD_GPUS), "cannot start", reason);
    else
        snprintf(reason, REASON_BYTES, "no AMD SMI (libamd_smi.so.25 to libamd_smi.so.27)");
    return started;
}

/* `bus_id` is DOMAIN:BUS:DEVICE.FUNCTION in hexadecimal. */
static bool find_gpu(const char *bus_id, struct meter *meter)
{
    char *end;
    uint64_t domain = strtoul(bus_id, &end, 16);
    uint64_t bus = strtoul(end + 1, &end, 16);
    uint64_t device = strtoul(end + 1, &end, 16);
    uint64_t bdf = smi_pack_bdf(domain, bus, device, strtoul(end + 1, nullptr, 16));
    return check_status(smi.amdsmi_get_processor_handle_from_bdf(bdf, &meter->handle),
                        "has no GPU with this one's bus id", meter->why);
}

static bool read_count(const struct meter *meter, uint64_t *count)
{
    return !smi.amdsmi_get_energy_count(meter->handle, count, &(float){0}, &(uint64_t){0});
}

static double decode_megahertz(uint16_t field)
{
    return field && field != UINT16_MAX ? (double)field : NAN;
}

static struct condition read_condition(const struct meter *meter)
{
    struct condition condition = CONDITION_UNKNOWN;
    struct smi_power_cap cap = {};
    if (!smi.amdsmi_get_power_cap_info(meter->handle, 0, &cap) && cap.microwatts &&
        cap.microwatts != UINT64_MAX)
        condition.power_limit = (double)cap.microwatts / 1e6;
    struct smi_metrics metrics = {};
    if (smi.amdsmi_get_gpu_metrics_info(meter->handle, &metrics))
        return condition;
    condition.clock_mhz = decode_megahertz(metrics.clock_mhz);
    condition.memory_clock_mhz = decode_megahertz(metrics.memory_clock_mhz);
    if (metrics.throttle_status != UINT32_MAX)
        condition.throttled = metrics.throttle_status != 0;
    return condition;
}

void amd_open_meter(const struct identity *gpu, struct meter *meter)
{
    /* Older GPUs count in 32 bits, and the low 32 of a wider counter serve as well. */
    *meter = (struct meter){.method = "amd-smi", .read_count = read_count, .wraps_at = 1ULL << 32};
    if (!start_library(meter->why) || !find_gpu(gpu->bus_id, meter))
        return;
    meter->read_condition = read_condition;
    float microjoules = 0;
    if (strstr(gpu->name, " partition "))
        snprintf(meter->why, REASON_BYTES, "a partition shares its card's meter");
    else if (strstr(gpu->name, "MI250"))
        snprintf(meter->why, REASON_BYTES, "the two dies of an MI250 share one meter");
    else
        check_status(smi.amdsmi_get_energy_count(meter->handle, &(uint64_t){0}, &microjoules,
                                                 &(uint64_t){0}),
                     "cannot read the energy counter", meter->why);
    meter->joules_per_count = microjoules * 1e-6;
}
