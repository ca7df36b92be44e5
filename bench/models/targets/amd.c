/* Names AMD GPUs through HSA, on which HIP and OpenMP both sit. */
#include "bench/harness/fatal.h"
#include "bench/models/identity.h"
#include "bench/models/meter.h"
#include "bench/models/targets/amd_visible.h"
#include "bench/models/targets/driver.h"
#include "bench/models/targets/ranges.h"

#include <pthread.h>

/* From hsa.h and hsa_ext_amd.h, which a worker must build without. The tests' stand-in driver
 * includes them. */
enum {
    SYSTEM_BUILD_VERSION = 0x200,
    SYSTEM_SVM_ACCESSIBLE_BY_DEFAULT = 0x202,
    AGENT_NAME = 0,
    AGENT_WAVEFRONT_SIZE = 6,
    AGENT_DEVICE = 17,
    AGENT_CHIP_ID = 0xa000,
    AGENT_COMPUTE_UNITS = 0xa002,
    AGENT_BDFID = 0xa006,
    AGENT_PRODUCT_NAME = 0xa009,
    AGENT_DOMAIN = 0xa00f,
    AGENT_UUID = 0xa011,
    AGENT_MEMORY_AVAILABLE = 0xa015, /* since ROCm 5.3 */
    DEVICE_GPU = 1,
    POOL_SEGMENT = 0,
    POOL_SIZE = 2,
    SEGMENT_GLOBAL = 0,
    TEXT_BYTES = 64,
    MAX_GPUS = 256
};

typedef struct {
    uint64_t handle;
} handle;
typedef int visitor(handle item, void *context);

static struct {
    int (*hsa_init)(void);
    int (*hsa_system_get_info)(int attribute, void *value);
    int (*hsa_iterate_agents)(visitor *visit, void *context);
    int (*hsa_agent_get_info)(handle agent, int attribute, void *value);
    int (*hsa_amd_agent_iterate_memory_pools)(handle agent, visitor *visit, void *context);
    int (*hsa_amd_memory_pool_get_info)(handle pool, int attribute, void *value);
} hsa;

/* The driver takes names from a file that images often lack. `units` is the number of compute units
 * of the cards that can be partitioned, whose partitions carry the card's name. */
static const struct card {
    const char *name;
    uint32_t chip;
    int units;
} cards[] = {
    {"AMD Instinct MI60 / MI50", 0x66a1, 0}, {"AMD Instinct MI100", 0x738c, 0},
    {"AMD Instinct MI250X", 0x7408, 0},      {"AMD Instinct MI250X / MI250", 0x740c, 0},
    {"AMD Instinct MI210", 0x740f, 0},       {"AMD Instinct MI300A", 0x74a0, 228},
    {"AMD Instinct MI300X", 0x74a1, 304},    {"AMD Instinct MI325X", 0x74a5, 304},
    {"AMD Instinct MI300X HF", 0x74a9, 304}, {"AMD Instinct MI300X VF", 0x74b5, 304},
    {"AMD Instinct MI300X HF", 0x74bd, 304}, {"AMD Instinct MI350X", 0x75a0, 256},
    {"AMD Instinct MI355X", 0x75a3, 256},    {"AMD Instinct MI350X VF", 0x75b0, 256},
    {"AMD Instinct MI355X VF", 0x75b3, 256},
};

/* The MI250 and the MI250X share a chip id and a name, and differ in the compute units of a die. */
enum { CHIP_MI250 = 0x740c, UNITS_MI250 = 104, UNITS_MI250X = 110 };

static handle gpus[MAX_GPUS];
static int gpu_count;

#define ADVICE                                                                                     \
    "in a container, pass --device /dev/kfd --device /dev/dri (Apptainer: --rocm) or request "     \
    "amd.com/gpu"

#define CALL(function, ...) require(hsa.function(__VA_ARGS__), #function)

static void require(int status, const char *function)
{
    if (status)
        fatal(OUTCOME_CANNOT_RUN, "HSA's %s failed with status %#x", function, status);
}

static uint32_t number(handle agent, int attribute)
{
    uint32_t value = 0;
    CALL(hsa_agent_get_info, agent, attribute, &value);
    return value;
}

static int note_gpu(handle agent, [[maybe_unused]] void *context)
{
    if (number(agent, AGENT_DEVICE) == DEVICE_GPU && gpu_count < MAX_GPUS)
        gpus[gpu_count++] = agent;
    return 0;
}

/* With a GPU that the binary has no code for, HIP can abort, and OpenMP numbers the rest anew. */
static bool has_code_for_all([[maybe_unused]] char *why)
{
#ifdef AMD_ARCHS
    for (int i = 0; i < gpu_count; i++) {
        char architecture[TEXT_BYTES + 1] = "";
        CALL(hsa_agent_get_info, gpus[i], AGENT_NAME, architecture);
        if (strstr(AMD_ARCHS, architecture))
            continue;
        snprintf(why, REASON_BYTES,
                 "GPU %d is a %s, and this worker was built for " AMD_ARCHS
                 ": add it to AMD_ARCHS, or hide it with ROCR_VISIBLE_DEVICES",
                 i, architecture);
        return false;
    }
#endif
    return true;
}

static bool bind_driver(void *library)
{
#define BIND(name) DRIVER_BIND(library, hsa, name)
    return BIND(hsa_init) && BIND(hsa_system_get_info) && BIND(hsa_iterate_agents) &&
           BIND(hsa_agent_get_info) && BIND(hsa_amd_agent_iterate_memory_pools) &&
           BIND(hsa_amd_memory_pool_get_info);
}

static int start_driver(char *why)
{
    void *library = dlopen(AMD_DRIVER, RTLD_NOW);
    if (!library || !bind_driver(library)) {
        snprintf(why, REASON_BYTES,
                 "no ROCm runtime (" AMD_DRIVER
                 "): put ROCm's lib directory in LD_LIBRARY_PATH; " ADVICE);
        return 0;
    }
    if (hsa.hsa_init() != 0) {
        snprintf(why, REASON_BYTES,
                 "no AMD GPU, or no right to use /dev/kfd (the render group): " ADVICE);
        return 0;
    }
    CALL(hsa_iterate_agents, note_gpu, nullptr);
    if (amd_visible_as_given()[0])
        snprintf(why, REASON_BYTES, "no AMD GPU under %s", amd_visible_as_given());
    else
        snprintf(why, REASON_BYTES, "ROCm shows no GPU: " ADVICE);
    return has_code_for_all(why) ? gpu_count : 0;
}

static int count(char *why)
{
    return driver_count(start_driver, why);
}

static handle agent_at(int index)
{
    char why[REASON_BYTES] = "no such GPU";
    if (index >= count(why))
        fatal(OUTCOME_CANNOT_RUN, "%s", why);
    return gpus[index];
}

/* The global pools are views of the same memory. */
static int note_pool(handle pool, void *largest)
{
    uint32_t segment = 0;
    size_t bytes = 0;
    CALL(hsa_amd_memory_pool_get_info, pool, POOL_SEGMENT, &segment);
    CALL(hsa_amd_memory_pool_get_info, pool, POOL_SIZE, &bytes);
    if (segment == SEGMENT_GLOBAL && bytes > *(uint64_t *)largest)
        *(uint64_t *)largest = bytes;
    return 0;
}

static uint64_t total_memory(handle agent)
{
    uint64_t bytes = 0;
    CALL(hsa_amd_agent_iterate_memory_pools, agent, note_pool, &bytes);
    return bytes;
}

static struct card find_card(uint32_t chip)
{
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++)
        if (cards[i].chip == chip)
            return cards[i];
    return (struct card){.chip = chip};
}

static void name_device(handle agent, struct identity *identity)
{
    char product[TEXT_BYTES + 1] = "", architecture[TEXT_BYTES + 1] = "";
    CALL(hsa_agent_get_info, agent, AGENT_PRODUCT_NAME, product);
    CALL(hsa_agent_get_info, agent, AGENT_NAME, architecture);
    struct card card = find_card(number(agent, AGENT_CHIP_ID));
    bool is_named = product[0] && strcmp(product, "AMD Radeon Graphics") != 0;
    const char *name = is_named ? product : card.name;
    int units = identity->multiprocessors;
    if (card.chip == CHIP_MI250 && units == UNITS_MI250)
        name = "AMD Instinct MI250";
    if (card.chip == CHIP_MI250 && units == UNITS_MI250X)
        name = "AMD Instinct MI250X";

    if (!name)
        snprintf(identity->name, sizeof identity->name, "AMD %s (chip %04x) with %d CUs",
                 architecture, card.chip, units);
    else if (units < card.units)
        snprintf(identity->name, sizeof identity->name, "%s partition of %d CUs", name, units);
    else
        snprintf(identity->name, sizeof identity->name, "%s", name);
}

static void identify(int index, struct identity *identity)
{
    handle agent = agent_at(index);
    *identity = (struct identity){
        .is_gpu = true,
        .memory_bytes = total_memory(agent),
        .multiprocessors = (int)number(agent, AGENT_COMPUTE_UNITS),
        .warp_size = (int)number(agent, AGENT_WAVEFRONT_SIZE),
    };
    name_device(agent, identity);
    CALL(hsa_system_get_info, SYSTEM_SVM_ACCESSIBLE_BY_DEFAULT, &identity->reads_system_memory);

    CALL(hsa_agent_get_info, agent, AGENT_UUID, identity->uuid);
    if (strcmp(identity->uuid, "GPU-XX") == 0) /* the card has none */
        identity->uuid[0] = '\0';
    amd_format_bus_id(identity->bus_id, sizeof identity->bus_id, number(agent, AGENT_DOMAIN),
                      number(agent, AGENT_BDFID));

    const char *version = nullptr;
    CALL(hsa_system_get_info, SYSTEM_BUILD_VERSION, &version);
    /* XNACK decides whether managed memory migrates, so runs with and without it must differ. */
    snprintf(identity->driver, sizeof identity->driver, "HSA %s%s", version,
             identity->reads_system_memory ? " with XNACK" : "");
    append_module_version(identity->driver, sizeof identity->driver, "amdgpu");
}

static uint64_t free_memory(int index)
{
    handle agent = agent_at(index);
    uint64_t bytes = 0;
    bool is_known = hsa.hsa_agent_get_info(agent, AGENT_MEMORY_AVAILABLE, &bytes) == 0;
    return is_known ? bytes : total_memory(agent);
}

static struct {
    int (*roctxRangePushA)(const char *name);
    int (*roctxRangePop)(void);
} roctx;

/* The library of rocprofv3, or else that of the profilers before it. */
static void load_roctx(void)
{
    void *library = dlopen("librocprofiler-sdk-roctx.so.1", RTLD_NOW);
    if (!library)
        library = dlopen("libroctx64.so.4", RTLD_NOW);
    if (!library)
        return;
    DRIVER_BIND(library, roctx, roctxRangePushA);
    DRIVER_BIND(library, roctx, roctxRangePop);
}

void profiler_mark_range(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_roctx);
    if (!roctx.roctxRangePushA || !roctx.roctxRangePop)
        return;
    if (name)
        roctx.roctxRangePushA(name);
    else
        roctx.roctxRangePop();
}

const struct target worker_target = {
    .name = "amd",
    .count = count,
    .identify = identify,
    .free_memory = free_memory,
    .open_meter = amd_open_meter,
};
