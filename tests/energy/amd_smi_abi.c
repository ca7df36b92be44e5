/* Compiles, and exits 0, only if the worker's declarations of AMD SMI match the real header.
 * tests/deploy/test_images.py runs it in the stage that builds the AMD image. */
#include "bench/models/targets/amd_smi.h"

#include <amd_smi/amdsmi.h>
#include <stddef.h>

#define ASSERT_SAME_FIELD(own_type, own, real_type, real)                                          \
    static_assert(offsetof(own_type, own) == offsetof(real_type, real) &&                          \
                  sizeof((own_type){}.own) == sizeof((real_type){}.real))
#define ASSERT_PARAMETERS(function, ...)                                                           \
    static_assert(_Generic(function, amdsmi_status_t(*)(__VA_ARGS__): true, default: false))

static_assert(SMI_INIT_AMD_GPUS == AMDSMI_INIT_AMD_GPUS && AMDSMI_STATUS_SUCCESS == 0);
static_assert(sizeof(amdsmi_status_t) == sizeof(int) && sizeof(amdsmi_bdf_t) == sizeof(uint64_t));

static_assert(sizeof(struct smi_power_cap) >= sizeof(amdsmi_power_cap_info_t));
ASSERT_SAME_FIELD(struct smi_power_cap, microwatts, amdsmi_power_cap_info_t, power_cap);

static_assert(sizeof(struct smi_metrics) >= sizeof(amdsmi_gpu_metrics_t));
ASSERT_SAME_FIELD(struct smi_metrics, clock_mhz, amdsmi_gpu_metrics_t, current_gfxclk);
ASSERT_SAME_FIELD(struct smi_metrics, memory_clock_mhz, amdsmi_gpu_metrics_t, current_uclk);
ASSERT_SAME_FIELD(struct smi_metrics, throttle_status, amdsmi_gpu_metrics_t, throttle_status);

ASSERT_PARAMETERS(amdsmi_init, uint64_t);
ASSERT_PARAMETERS(amdsmi_status_code_to_string, amdsmi_status_t, const char **);
ASSERT_PARAMETERS(amdsmi_get_processor_handle_from_bdf, amdsmi_bdf_t, void **);
ASSERT_PARAMETERS(amdsmi_get_energy_count, void *, uint64_t *, float *, uint64_t *);
ASSERT_PARAMETERS(amdsmi_get_power_cap_info, void *, uint32_t, amdsmi_power_cap_info_t *);
ASSERT_PARAMETERS(amdsmi_get_gpu_metrics_info, void *, amdsmi_gpu_metrics_t *);

int main(void)
{
    amdsmi_bdf_t bdf = {.as_uint = smi_pack_bdf(0x10003, 0xc1, 0x1e, 5)};
    return bdf.domain_number != 0x10003 || bdf.bus_number != 0xc1 || bdf.device_number != 0x1e ||
           bdf.function_number != 5;
}
