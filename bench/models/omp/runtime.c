/* OpenMP target offload. Target regions and copies are complete on return, so a queue is empty. */
#include "bench/harness/fatal.h"
#include "bench/harness/modules.h"
#include "bench/models/compiler.h"
#include "bench/models/host/pages.h"
#include "bench/models/omp/offload.h"
#include "bench/models/targets/ranges.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#ifdef HAS_LLVM_ALLOCATORS
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void *llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_host(void *memory, int device);
void llvm_omp_target_free_shared(void *memory, int device);
#endif

static bool (*runs_on_host)(int device);

void offload_register_probe(bool (*probe)(int device))
{
    runs_on_host = probe;
}

static bool is_offload_unrestricted(char *why)
{
    /* LLVM counts devices even when it has been told not to use them. */
    const char *policy = getenv("OMP_TARGET_OFFLOAD");
    if (policy && !strcasecmp(policy, "disabled")) {
        snprintf(why, REASON_BYTES, "OMP_TARGET_OFFLOAD disables offload");
        return false;
    }
#ifndef OFFLOAD_TO_CPU
    static const char *const caps[] = {"OMP_NUM_TEAMS", "OMP_TEAMS_THREAD_LIMIT"};
    for (size_t i = 0; i < sizeof caps / sizeof *caps; i++)
        if (getenv(caps[i])) {
            snprintf(why, REASON_BYTES,
                     "%s would overrule the launch shapes that records state: unset it, and use "
                     "--set teams=N or --set threads=N",
                     caps[i]);
            return false;
        }
#endif
    return true;
}

static int count_devices(char *why)
{
    int present = worker_target.count(why);
    if (!present || !is_offload_unrestricted(why))
        return 0;
#ifdef UNIFIED_SHARED_MEMORY
    /* The runtime does not ask, and its first kernel would fault on a variable of the host's. */
    struct identity identity;
    worker_target.identify(0, &identity);
    if (!identity.reads_system_memory) {
        snprintf(why, REASON_BYTES,
                 "unified_shared_memory needs HMM, ATS or XNACK, which %s lacks here",
                 identity.name);
        return 0;
    }
#endif
#ifdef OFFLOAD_TO_CPU
    present = omp_get_num_devices();
    snprintf(why, REASON_BYTES, "OpenMP has no CPU device: its runtime lacks that plug-in");
#endif
    return present;
}

#ifndef OFFLOAD_TO_CPU
static void refuse_devices(__attribute__((unused)) int signal_number)
{
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): only abort() raises it
    fatal(OUTCOME_CANNOT_RUN,
          "OpenMP cannot open every visible GPU: the architecture of one is not in NVIDIA_ARCHS or "
          "AMD_ARCHS, one is full or in exclusive use, or the runtime lacks its %s plug-in",
          worker_target.name);
}

static void start_runtime(int device_count)
{
    /* Under unified_shared_memory, LLVM aborts if it finds no device. */
    void (*previous_handler)(int) = signal(SIGABRT, refuse_devices);
    if (module_exists(worker_model, "driver"))
        module_load(worker_model, "driver");
    if (worker_model->module_directory)
        module_load(worker_model, "probe");
    signal(SIGABRT, previous_handler);
    /* Otherwise OpenMP's numbers are not the driver's, and a record could name the wrong GPU. */
    if (omp_get_num_devices() != device_count)
        refuse_devices(0);
}
#endif

/* Idle CPU threads would spin for 200 ms after filling an array, beside the thread that is being
 * timed. In the native workers, GCC's runtime stops them after a few. */
static void shorten_spinning(void)
{
#ifdef HAS_LLVM_ALLOCATORS
    enum { SPIN_MILLISECONDS = 5 };
    if (!getenv("KMP_BLOCKTIME") && !getenv("OMP_WAIT_POLICY"))
        kmp_set_blocktime(SPIN_MILLISECONDS);
#endif
}

static void open_device(const struct device *device)
{
    shorten_spinning();
    /* Cray's manual does not promise that its compiler obeys the `device` clause. */
    omp_set_default_device(device->index);
    if (runs_on_host(device->index))
        fatal(OUTCOME_CANNOT_RUN, "offload to %s fell back to the host", device->identity.name);
}

static void *allocate_native(const struct buffer *buffer, size_t bytes)
{
    int device = buffer->device->index;
#ifdef HAS_LLVM_ALLOCATORS
    if (buffer->kind == MEMORY_MANAGED)
        return llvm_omp_target_alloc_shared(bytes, device);
    if (buffer->kind == MEMORY_PINNED)
        return llvm_omp_target_alloc_host(bytes, device);
#endif
    return omp_target_alloc(bytes,
                            buffer->kind == MEMORY_EXPLICIT ? device : omp_get_initial_device());
}

static void allocate(struct buffer *buffer)
{
    pages_adopt(buffer, allocate_native(buffer, pages_needed(buffer)));
}

static void release(struct buffer *buffer)
{
    int device = buffer->device->index;
#ifdef HAS_LLVM_ALLOCATORS
    if (buffer->kind == MEMORY_MANAGED)
        return llvm_omp_target_free_shared(buffer->native, device);
    if (buffer->kind == MEMORY_PINNED)
        return llvm_omp_target_free_host(buffer->native, device);
#endif
    omp_target_free(buffer->native,
                    buffer->kind == MEMORY_EXPLICIT ? device : omp_get_initial_device());
}

/* Managed memory counts as the device's, so that a copy does not drag its pages to the host. */
static int owner(const struct buffer *buffer, int host)
{
    bool on_device = buffer->kind == MEMORY_EXPLICIT || buffer->kind == MEMORY_MANAGED;
    return on_device && buffer->device->model == worker_model ? buffer->device->index : host;
}

static void copy_bytes(struct queue *queue, const struct copy *copy)
{
    int host = omp_get_initial_device(), to = owner(copy->to, host), from = owner(copy->from, host);
    /* Between buffers on a CPU device, the runtime would go through a third as large. */
    if (!queue->device->identity.is_gpu && to != host && from != host)
        host_model.copy(queue, copy);
    else if (omp_target_memcpy(copy->to->data, copy->from->data, copy->bytes, copy->to_offset,
                               copy->from_offset, to, from))
        fatal(OUTCOME_FAILED, "omp_target_memcpy of %zu bytes failed on %s", copy->bytes,
              queue->device->identity.name);
#if defined(OFFLOAD_BY_GCC) && defined(OFFLOAD_TO_NVIDIA)
    /* GCC returns before a copy to the device has ended, which the next kernel would be timed for.
     */
    if (to != host)
        worker_target.wait();
#endif
}

static const struct model omp_model = {
    .name = "omp",
    .compiler = COMPILER_NAME,
    .flags = KERNEL_FLAGS,
#if defined(UNIFIED_SHARED_MEMORY)
    .kernel_memory = 1U << MEMORY_SYSTEM,
#elif defined(HAS_LLVM_ALLOCATORS) || defined(OFFLOAD_TO_CPU)
    .kernel_memory = 1U << MEMORY_EXPLICIT | 1U << MEMORY_MANAGED,
#else
    .kernel_memory = 1U << MEMORY_EXPLICIT,
#endif
/* On NVIDIA, both runtimes cut a team down to what its registers allow. GCC's kernels take 255 of
 * them, and clang's tuned ones can take more than 64. A constant limit would make those spill. */
#if defined(OFFLOAD_BY_GCC)
    .most_team_threads = {256, 256},
#elif defined(OFFLOAD_TO_NVIDIA)
    .most_team_threads = {[VARIANT_TUNED] = 512},
#endif
#ifdef HAS_LLVM_ALLOCATORS
    .pins_memory = true,
#endif
    .overlaps_host = true,
    .count_devices = count_devices,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .copy = copy_bytes,
#ifndef OFFLOAD_TO_CPU
    .module_directory = MODULE_DIRECTORY,
#ifdef __clang__
    .opens_visible_devices = true,
#endif
    .start = start_runtime,
    .mark_range = profiler_mark_range,
#endif
};

const struct model *const worker_model = &omp_model;
