/* The part of AMD SMI's interface that amd_meter.c uses, since a worker must build without
 * amdsmi.h. tests/energy/amd_smi_abi.c checks these declarations against that header. */
#pragma once

#include <stdint.h>

constexpr uint64_t SMI_INIT_AMD_GPUS = 1 << 1;

struct smi_power_cap {
    uint64_t microwatts;
    uint64_t other_fields[15];
};

/* The start of amdsmi_gpu_metrics_t, which each release extends. A field that the GPU lacks has
 * every bit set. */
struct smi_metrics {
    uint16_t header[2], temperatures[6], activities[3], socket_power;
    uint64_t energy, time;
    uint16_t average_clocks[7], clock_mhz, soc_clock_mhz, memory_clock_mhz, video_clocks[4];
    uint32_t throttle_status;
    char later_fields[16384];
};

/* Each function returns 0 on success. */
struct smi_functions {
    int (*amdsmi_init)(uint64_t flags);
    int (*amdsmi_status_code_to_string)(int status, const char **text);
    int (*amdsmi_get_processor_handle_from_bdf)(uint64_t bdf, void **handle);
    int (*amdsmi_get_energy_count)(void *handle, uint64_t *count, float *microjoules_per_count,
                                   uint64_t *time);
    int (*amdsmi_get_power_cap_info)(void *handle, uint32_t sensor, struct smi_power_cap *cap);
    int (*amdsmi_get_gpu_metrics_info)(void *handle, struct smi_metrics *metrics);
};

/* Returns a PCI address in the layout of amdsmi_bdf_t. */
static inline uint64_t smi_pack_bdf(uint64_t domain, uint64_t bus, uint64_t device,
                                    uint64_t function)
{
    return domain << 16 | bus << 8 | device << 3 | function;
}
