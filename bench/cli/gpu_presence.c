#include "bench/cli/gpu_presence.h"

#include <glob.h>
#include <string.h>

#define PCI_DEVICES "/sys/bus/pci/devices"

enum { PCI_AMD_CHIPSET = 0x1022, PCI_AMD = 0x1002, PCI_NVIDIA = 0x10de, PCI_INTEL = 0x8086 };
enum { PCI_CLASS_DISPLAY = 0x03, PCI_CLASS_ACCELERATOR = 0x12 };

typedef struct {
    const char *target, *name;
    unsigned pci_id;
} Vendor;

// No worker runs on Intel's GPUs, but a run on a machine with one must still not pass for a GPU's.
static const Vendor vendors[] = {
    {"nvidia", "NVIDIA", PCI_NVIDIA},
    {"amd", "AMD", PCI_AMD},
    {"intel", "Intel", PCI_INTEL},
};

static const char *const batch_job_variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                                  "FLUX_JOB_ID", nullptr};
// Lists of devices, in which 0 is a device.
static const char *const batch_gpu_lists[] = {"SLURM_JOB_GPUS",       "SLURM_STEP_GPUS",
                                              "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                              "HIP_VISIBLE_DEVICES",  nullptr};
// [TYPE:]COUNT, in which 0 is none.
static const char *const batch_gpu_counts[] = {"SLURM_GPUS_ON_NODE",  "SLURM_SHARDS_ON_NODE",
                                               "SLURM_GPUS",          "SLURM_GPUS_PER_NODE",
                                               "SLURM_GPUS_PER_TASK", nullptr};
static const char *const container_gpu_lists[] = {"NVIDIA_VISIBLE_DEVICES", "AMD_VISIBLE_DEVICES",
                                                  nullptr};

static const char *get_sysroot(void)
{
    const char *sysroot = g_getenv("OFFBENCH_SYSROOT");
    return sysroot ? sysroot : "";
}

// Returns the absolute paths that match `pattern` under the sysroot, without the sysroot.
static GStrv find_paths(const char *pattern)
{
    g_autofree char *rooted = g_strconcat(get_sysroot(), pattern, nullptr);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    glob_t matches = {};
    glob(rooted, 0, nullptr, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        g_strv_builder_add(paths, matches.gl_pathv[i] + strlen(get_sysroot()));
    globfree(&matches);
    return g_strv_builder_end(paths);
}

static bool has_path(const char *pattern)
{
    g_auto(GStrv) paths = find_paths(pattern);
    return *paths;
}

static unsigned read_pci_attribute(const char *device, const char *attribute)
{
    g_autofree char *path = g_strconcat(get_sysroot(), device, "/", attribute, nullptr);
    g_autofree char *text = nullptr;
    return g_file_get_contents(path, &text, nullptr, nullptr)
               ? (unsigned)g_ascii_strtoull(text, nullptr, 16)
               : 0;
}

// `device` ends with DOMAIN:BUS:SLOT.FUNCTION. Intel's integrated GPUs, and AMD's before Zen, are
// on bus 0. AMD's later ones share their slot with the processor's USB and security functions.
static bool is_integrated_gpu(const char *device, unsigned vendor_id)
{
    if (vendor_id == PCI_INTEL)
        return g_str_has_prefix(device, PCI_DEVICES "/0000:00:");
    if (vendor_id != PCI_AMD)
        return false;
    g_autofree char *pattern = g_strdup_printf("%.*s?", (int)strlen(device) - 1, device);
    g_auto(GStrv) functions = find_paths(pattern);
    for (char **function = functions; *function; function++)
        if (read_pci_attribute(*function, "vendor") == PCI_AMD_CHIPSET)
            return true;
    return g_str_equal(device, PCI_DEVICES "/0000:00:01.0");
}

typedef struct {
    int discrete, integrated;
} GpuCounts;

static GpuCounts count_pci_gpus(unsigned vendor_id)
{
    GpuCounts counts = {};
    g_auto(GStrv) devices = find_paths(PCI_DEVICES "/*");
    for (char **device = devices; *device; device++) {
        if (read_pci_attribute(*device, "vendor") != vendor_id)
            continue;
        // Intel's accelerators are NPUs, and AMD's are Instinct GPUs.
        unsigned base_class = read_pci_attribute(*device, "class") >> 16;
        if (base_class == PCI_CLASS_ACCELERATOR && vendor_id == PCI_AMD)
            counts.discrete++;
        else if (base_class == PCI_CLASS_DISPLAY)
            ++*(is_integrated_gpu(*device, vendor_id) ? &counts.integrated : &counts.discrete);
    }
    return counts;
}

int gpu_count_pci_devices(const char *target)
{
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        if (g_str_equal(vendors[i].target, target))
            return count_pci_gpus(vendors[i].pci_id).discrete;
    return 0;
}

static char *find_device_node(const char *target)
{
    if (g_str_equal(target, "amd")) {
        GpuCounts counts = count_pci_gpus(PCI_AMD);
        bool is_only_integrated = counts.integrated && !counts.discrete;
        return has_path("/dev/kfd") && !is_only_integrated ? g_strdup("/dev/kfd") : nullptr;
    }
    if (!g_str_equal(target, "nvidia"))
        return nullptr;
    // WSL has /dev/dxg for any display adapter, and CUDA's library only for NVIDIA's.
    if (has_path("/dev/dxg") && has_path("/usr/lib/wsl/lib/libcuda.so*"))
        return g_strdup("/dev/dxg");
    g_auto(GStrv) nodes = find_paths("/dev/nvidia[0-9]*");
    return g_strdup(*nodes);
}

bool gpu_has_device_node(const char *target)
{
    g_autofree char *node = find_device_node(target);
    return node;
}

// Returns "NAME=VALUE" for the first variable whose value does not match `none_pattern`.
static char *find_variable(const char *const *names, const char *none_pattern)
{
    for (; *names; names++) {
        const char *value = g_getenv(*names);
        if (value && !g_regex_match_simple(none_pattern, value, G_REGEX_RAW, 0))
            return g_strdup_printf("%s=%.80s", *names, value);
    }
    return nullptr;
}

static bool has_worker_for(const GPtrArray *workers, const char *target)
{
    for (guint i = 0; i < workers->len; i++)
        if (g_str_equal(((Worker *)workers->pdata[i])->target, target))
            return true;
    return false;
}

// A container sees the host's whole PCI bus. Its GPU workers show that it was meant to get a GPU,
// unless it is a pod, which Kubernetes can place on a GPU node for its CPUs.
static char *find_pci_gpu(const GPtrArray *workers)
{
    bool is_container = has_path("/.dockerenv") || has_path("/run/.containerenv");
    for (size_t i = 0; !g_getenv("KUBERNETES_SERVICE_HOST") && i < G_N_ELEMENTS(vendors); i++) {
        int count = count_pci_gpus(vendors[i].pci_id).discrete;
        if (count && (!is_container || has_worker_for(workers, vendors[i].target)))
            return g_strdup_printf("the PCI bus has %d %s GPU(s)", count, vendors[i].name);
    }
    return nullptr;
}

char *gpu_presence_find(const GPtrArray *workers)
{
    static const char empty_list[] = "^(|none|void|NoDevFiles|-1)$";
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        if (!worker->external && !worker->unavailable && !worker_on_cpu(worker))
            return g_strconcat(worker->name, " sees it", nullptr);
    }
    g_autofree char *batch_job = find_variable(batch_job_variables, "^$");
    if (batch_job) {
        char *gpu_list = find_variable(batch_gpu_lists, empty_list);
        return gpu_list ? gpu_list : find_variable(batch_gpu_counts, "(^|^0|:0)$");
    }
    char *container_gpus = find_variable(container_gpu_lists, empty_list);
    if (container_gpus)
        return container_gpus;
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++) {
        g_autofree char *node = find_device_node(vendors[i].target);
        if (node)
            return g_strconcat(node, " exists", nullptr);
    }
    return find_pci_gpu(workers);
}
