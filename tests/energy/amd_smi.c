/* A fake libamd_smi.so. Debian 12 has no amdsmi.h, so it uses the worker's declarations, which
 * amd_smi_abi.c checks against that header. A GPU's handle points to its bus number. */
#include "bench/models/targets/amd_smi.h"
#include "tests/energy/rig.h"
#include "tests/gpu/drivers/standin.h"

#include <math.h>

enum { BUS = 2 };
enum { SUCCESS = 0, NOT_SUPPORTED = 2, API_FAILED = 7, INIT_ERROR = 18 };
constexpr float MICROJOULES_PER_COUNT = 15.3F;

static long buses[MAX_GPUS];
static int gpu_count;

int amdsmi_init(uint64_t flags)
{
    struct standin gpus[MAX_GPUS];
    gpu_count = flags & SMI_INIT_AMD_GPUS ? visible_gpus(gpus, "", 0) : 0;
    for (int i = 0; i < gpu_count; i++)
        buses[i] = number(&gpus[i], BUS);
    return standin_is("mismatched") ? INIT_ERROR : SUCCESS;
}

int amdsmi_status_code_to_string(int status, const char **text)
{
    *text = status == NOT_SUPPORTED ? "Not Supported" : "Error";
    return SUCCESS;
}

/* The fake HSA driver has its GPUs in domain 3, as device 2, function 1. */
int amdsmi_get_processor_handle_from_bdf(uint64_t bdf, long **bus)
{
    for (int i = 0; i < gpu_count; i++) {
        if (bdf == smi_pack_bdf(standin_is("elsewhere") ? 0 : 3, buses[i], 2, 1)) {
            *bus = &buses[i];
            return SUCCESS;
        }
    }
    return API_FAILED;
}

int amdsmi_get_energy_count(const long *bus, uint64_t *count, float *resolution, uint64_t *time)
{
    if (standin_is("unsupported") || standin_has_become("lost"))
        return NOT_SUPPORTED;
    uint64_t counted = llround(1e6 * standin_joules(*bus) / MICROJOULES_PER_COUNT);
    if (standin_is("wrapping"))
        *count = (uint32_t)(counted - 6000000);
    else
        *count = counted + (standin_has_become("reset") ? 0 : 5000000000);
    *resolution = MICROJOULES_PER_COUNT;
    *time = 1;
    return SUCCESS;
}

int amdsmi_get_power_cap_info(const long *bus, uint32_t sensor, struct smi_power_cap *cap)
{
    cap->microwatts = standin_is("blank") ? UINT64_MAX : (uint64_t)*bus * 1000000000;
    return sensor ? NOT_SUPPORTED : SUCCESS;
}

int amdsmi_get_gpu_metrics_info(const long *bus, struct smi_metrics *metrics)
{
    memset(metrics, 0xff, sizeof *metrics);
    if (standin_is("blank"))
        return SUCCESS;
    metrics->clock_mhz = standin_has_become("hot") ? 600 : 1000 + *bus;
    metrics->memory_clock_mhz = 1215;
    metrics->throttle_status = standin_is("capped") || standin_has_become("hot");
    return SUCCESS;
}
