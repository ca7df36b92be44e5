/* Kokkos. Every queue is the default instance of the default execution space. */
#include "bench/models/kokkos/loops.h"

#include "bench/models/framework.h"

extern "C" {
#include "bench/models/host/threads.h"
}

#include <string>

using execution_space = Kokkos::DefaultExecutionSpace;
using device_space = execution_space::memory_space;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
using pinned_space = Kokkos::SharedHostPinnedSpace;
#else
using pinned_space = Kokkos::HostSpace;
#endif

/* Kokkos fixes its threads as it starts, so this waits for the first queue, when they are placed.
 */
static void start(int device, int threads)
{
#if KOKKOS_VERSION >= 30700
    /* Its warnings ask for OMP_PROC_BIND, whose work the harness has done. */
    Kokkos::initialize(Kokkos::InitializationSettings()
                           .set_num_threads(threads)
                           .set_device_id(device)
                           .set_disable_warnings(true));
#else
    Kokkos::initialize(Kokkos::InitArguments(threads, -1, device, true));
#endif
    atexit(Kokkos::finalize);
}

static void create_queue(queue *queue)
{
    const int threads = threads_in_pool();
    if (!Kokkos::is_initialized())
        start(queue->device->index, threads);
    const int concurrency = execution_space().concurrency();
    if (!queue->device->identity.is_gpu && concurrency != threads)
        fatal(OUTCOME_CANNOT_RUN, "Kokkos has %d threads, not %d", concurrency, threads);
}

static const char *runtime()
{
    static const std::string name = "Kokkos " + std::to_string(KOKKOS_VERSION / 10000) + "." +
                                    std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                                    std::to_string(KOKKOS_VERSION % 100);
    return name.c_str();
}

/* Calls `use` with the memory space that holds the buffer. */
template <class Use>
static void in_space_of(const buffer *buffer, Use use)
{
    if (buffer->kind == MEMORY_EXPLICIT)
        use(device_space());
    else
        use(pinned_space());
}

static void allocate(buffer *buffer)
try {
    in_space_of(buffer,
                [=](auto space) { pages_adopt(buffer, space.allocate(pages_needed(buffer))); });
} catch (const std::exception &error) {
    fatal(OUTCOME_FAILED, "%s", error.what());
}

static void release(buffer *buffer)
{
    in_space_of(buffer,
                [=](auto space) { space.deallocate(buffer->native, pages_needed(buffer)); });
}

template <class Space>
static auto bytes_of(Space, const buffer *buffer, size_t offset, size_t count)
{
    return Kokkos::View<char *, Space, Kokkos::MemoryUnmanaged>((char *)buffer->data + offset,
                                                                count);
}

static void copy_bytes(queue *, const copy *copy)
{
    in_space_of(copy->to, [=](auto to) {
        in_space_of(copy->from, [=](auto from) {
            Kokkos::deep_copy(execution_space(),
                              bytes_of(to, copy->to, copy->to_offset, copy->bytes),
                              bytes_of(from, copy->from, copy->from_offset, copy->bytes));
        });
    });
}

static void wait_for(queue *)
{
    execution_space().fence();
}

static const model kokkos_model = {
    .name = "kokkos",
    .backend = BACKEND,
    .compiler = COMPILER_NAME,
    .flags = KERNEL_FLAGS,
    FRAMEWORK_TRAITS,
    .count_devices = worker_target.count,
    .runtime = runtime,
    .allocate = allocate,
    .release = release,
    .create_queue = create_queue,
    .wait = wait_for,
    .copy = copy_bytes,
};

const model *const worker_model = &kokkos_model;
