#include "bench/cli/commands.h"
#include "bench/cli/display.h"
#include "bench/cli/fields.h"
#include "bench/cli/gpu_presence.h"
#include "bench/cli/offer.h"
#include "bench/cli/worker_check.h"

#include <string.h>

#define CLANG "clang with libomptarget (CLANG=PATH)"
#define CUDA "the CUDA toolkit (CUDA_ROOTS=DIR)"

// Seconds for one kernel, which a driver may first have to compile.
constexpr double CHECK_TIMEOUT_SECONDS = 60;

typedef struct {
    const char *model, *target; // any target, if that is null
    const char *needs;
    const char *programs[4];
} Toolchain;

static const Toolchain toolchains[] = {
    {"host", "cpu", "GCC 16 (CC=PATH)", {"cc"}},
    {"omp", "cpu", CLANG, {"clang", "clang-21", "clang-19"}},
    {"cuda", "nvidia", CUDA, {"nvcc"}},
    {"omp", "nvidia", CLANG " and " CUDA, {"clang", "clang-21", "clang-19"}},
    {"hip", "amd", "hipcc (HIPCC=PATH)", {"hipcc"}},
    {"omp",
     "amd",
     CLANG " and ROCm's device libraries (ROCM_BITCODE=DIR)",
     {"clang", "clang-21", "clang-19"}},
    {"acc", NULL, "GCC with an offload compiler (GCC=PATH), or nvc (NVC=PATH)", {"nvc"}},
    {"kokkos", NULL, "an installed Kokkos (KOKKOS_ROOT=DIR)"},
    {"raja", NULL, "an installed RAJA (RAJA_ROOT=DIR)"},
    {"occa", NULL, "an installed OCCA (OCCA_ROOT=DIR)"},
};

typedef struct {
    const char *target, *vendor;
    const char *node; // the file that its kernel driver makes
} Driver;

static const Driver drivers[] = {
    {"nvidia", "NVIDIA", "/dev/nvidia0"},
    {"amd", "AMD", "/dev/kfd"},
};

static void add_row(json_t *rows, const char *part, const char *name, const char *found,
                    const char *advice)
{
    json_array_append_new(rows,
                          json_pack("{ss ss ss ss? ss?}", "part", part, "name", name, "state",
                                    advice ? "missing" : "ok", "found", found, "advice", advice));
}

static GPtrArray *having(const GPtrArray *workers, const char *model, const char *target)
{
    GPtrArray *matching = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        Worker *worker = workers->pdata[i];
        if ((!model || strcmp(worker->model, model) == 0) &&
            (!target || strcmp(worker->target, target) == 0))
            g_ptr_array_add(matching, worker);
    }
    return matching;
}

static char *find_any(const char *const *programs)
{
    char *path = NULL;
    for (; !path && *programs; programs++)
        path = g_find_program_in_path(*programs);
    return path;
}

static void add_toolchain(json_t *rows, const GPtrArray *workers, const Toolchain *toolchain)
{
    g_autofree char *name = g_strjoin(" for ", toolchain->model, toolchain->target, NULL);
    g_autoptr(GPtrArray) built = having(workers, toolchain->model, toolchain->target);
    g_autoptr(GPtrArray) compilers = g_ptr_array_new();
    for (guint i = 0; i < built->len; i++) {
        const Worker *worker = built->pdata[i];
        cli_add_name(compilers, worker->description ? field_text(worker->description, "compiler")
                                                    : worker->compiler);
    }
    g_autofree char *found = built->len ? cli_join(compilers) : find_any(toolchain->programs);
    g_autofree char *advice =
        toolchain->target ? g_strdup_printf("no worker was built, and `make config` says why: run "
                                            "`make setup all TARGETS=%s` on Debian, "
                                            "or give `make` %s",
                                            toolchain->target, toolchain->needs)
                          : g_strconcat("optional: give `make` ", toolchain->needs, NULL);
    add_row(rows, "toolchains", name, found, built->len ? NULL : advice);
}

static void add_driver(json_t *rows, const GPtrArray *workers, const Driver *driver)
{
    g_autofree char *name = g_strconcat(driver->vendor, " driver", NULL);
    g_autoptr(json_t) devices = workers_devices(workers, driver->target);
    if (json_array_size(devices) || gpu_has_device_node(driver->target)) {
        const char *version = value_string(json_array_get(devices, 0), "driver");
        add_row(rows, "drivers", name, version ? version : "its device node", NULL);
        return;
    }
    int cards = gpu_count_pci_devices(driver->target);
    g_autofree char *advice =
        cards ? g_strdup_printf("the PCI bus has %d %s GPU(s), but there is no %s: install and "
                                "load the driver, or pass the GPU into this container or job",
                                cards, driver->vendor, driver->node)
              : g_strdup_printf("the PCI bus shows no %s GPU, so none is needed here; on a "
                                "cluster, run this on a GPU node",
                                driver->vendor);
    add_row(rows, "drivers", name, NULL, advice);
}

// Where a target has no device, its workers all give one reason, which is shown once.
static void add_devices(json_t *rows, const GPtrArray *workers, const char *target)
{
    g_autoptr(json_t) devices = workers_devices(workers, target);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        g_autofree char *name = g_strdup_printf("%s %zu", target, i);
        add_row(rows, "devices", name, field_text(json_array_get(devices, i), "name"), NULL);
    }
    g_autoptr(GPtrArray) own = having(workers, NULL, target);
    if (!own->len)
        add_row(rows, "devices", target, NULL,
                "no worker can look for one: build one, or use this target's image");
    const char *common = own->len ? ((Worker *)own->pdata[0])->unavailable : NULL;
    for (guint i = 0; common && i < own->len; i++)
        if (g_strcmp0(((Worker *)own->pdata[i])->unavailable, common) != 0)
            common = NULL;
    if (common)
        add_row(rows, "devices", target, NULL, common);
    for (guint i = 0; !common && i < own->len; i++) {
        const Worker *worker = own->pdata[i];
        if (worker->unavailable)
            add_row(rows, "devices", worker->name, NULL, worker->unavailable);
    }
}

static void add_mpi(json_t *rows, const GPtrArray *workers)
{
    bool loads = false;
    for (guint i = 0; i < workers->len; i++)
        loads |= json_is_true(json_object_get(((Worker *)workers->pdata[i])->description, "mpi"));
    add_row(rows, "mpi", "library", loads ? "liboffbench-mpi.so" : NULL,
            loads ? NULL : "for --ranks, run `make` with an MPI (MPICC=PATH), and load its module");
    g_autofree char *launcher = g_find_program_in_path("mpirun");
    add_row(rows, "mpi", "launcher", launcher,
            launcher ? NULL : "for --ranks, put mpirun on the PATH, or give --launcher srun");
}

// Requests one kernel: of `stream` at a small size, or else of the first benchmark without MPI.
static json_t *build_check_request(const Worker *worker)
{
    const json_t *stream = worker_benchmark(worker, "stream"), *benchmark = stream;
    FIELD_FOREACH (candidate, worker->description, "benchmarks")
        if (!benchmark && offer_least_ranks(candidate) == 1)
            benchmark = candidate;
    if (!benchmark)
        return nullptr;
    const json_t *kernel = json_array_get(json_object_get(benchmark, "kernels"), 0);
    const json_t *device = json_array_get(json_object_get(worker->description, "devices"), 0);
    json_t *request =
        json_pack("{ss s[s] sO sO sI}", "benchmark", field_text(benchmark, "name"), "kernels",
                  field_text(kernel, "name"), "variant",
                  json_array_get(json_object_get(benchmark, "variants"), 0), "precision",
                  json_array_get(json_object_get(benchmark, "precisions"), 0), "device",
                  field_whole(device, "index"));
    if (stream)
        json_object_set_new(request, "size", json_integer(1000));
    return request;
}

// A runtime prints the cause of a failure first, and its consequences after that.
static char *explain_failed_check(const json_t *result)
{
    const char *reason = field_text(result, "reason");
    g_autofree char *printed = g_strndup(field_text(result, "stderr"), 600);
    g_strstrip(g_strdelimit(printed, "\n", ' '));
    g_autofree char *valid = g_utf8_make_valid(printed, -1);
    return strstr(reason, valid) ? g_strdup(reason)
                                 : g_strconcat(reason, "; it printed: ", valid, nullptr);
}

// Runs one checked kernel in the worker. If that does not pass, marks the worker unavailable, and
// adds a row whose state is "failed", or "missing" if the worker cannot run here.
static bool add_kernel_check(json_t *rows, Worker *worker, GError **error)
{
    g_autoptr(json_t) request = build_check_request(worker);
    if (!request)
        return true;
    g_autofree char *status_line = g_strconcat("checking ", worker->name, nullptr);
    cli_show_status(status_line);
    g_autoptr(json_t) result =
        worker_check_run(worker, request, nullptr, CHECK_TIMEOUT_SECONDS, error);
    if (!result)
        return false;
    const char *status = field_text(result, "status");
    const json_t *device = json_array_get(json_object_get(worker->description, "devices"), 0);
    g_autofree char *found =
        g_strdup_printf("%s %s passed on %s", field_text(request, "benchmark"),
                        json_string_value(json_array_get(json_object_get(request, "kernels"), 0)),
                        field_text(device, "name"));
    if (!g_str_equal(status, "ok"))
        worker->unavailable = explain_failed_check(result);
    add_row(rows, "workers", worker->name, worker->unavailable ? nullptr : found,
            worker->unavailable);
    if (g_str_equal(status, "failed"))
        field_set_text(json_array_get(rows, json_array_size(rows) - 1), "state", status);
    return true;
}

// Returns the models that have a usable worker on the CPU, or on a GPU.
static GPtrArray *get_usable_models(const GPtrArray *workers, bool on_cpu)
{
    GPtrArray *models = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        if (!worker->unavailable && worker_on_cpu(worker) == on_cpu)
            cli_add_name(models, worker->model);
    }
    return models;
}

static void warn_missing_models(const GPtrArray *workers, const char *target)
{
    g_autoptr(GPtrArray) own = having(workers, nullptr, target);
    g_autoptr(GPtrArray) models = get_usable_models(own, false);
    const char *const expected[] = {"omp", target_get_native_model(target), nullptr};
    for (const char *const *model = expected; models->len && *model; model++)
        if (!g_ptr_array_find_with_equal_func(models, *model, g_str_equal, nullptr))
            cli_say("warning: no ratio of OpenMP to native, since no %s worker can run on %s",
                    *model, target);
}

// `gpu_evidence` is null if there is no GPU here.
static CliExit print_conclusion(const GPtrArray *workers, const json_t *rows,
                                const char *gpu_evidence)
{
    g_autoptr(GPtrArray) models = get_usable_models(workers, !gpu_evidence);
    if (!models->len && gpu_evidence)
        cli_say("there is a GPU here (%s), but no worker can use it", gpu_evidence);
    else if (!models->len)
        cli_say("nothing can be measured here");
    if (!models->len)
        return CLI_UNAVAILABLE;
    g_autofree char *names = cli_join(models);
    cli_say("`offbench run` will measure %s on %s", names, gpu_evidence ? "a GPU" : "the CPU");
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        warn_missing_models(workers, drivers[i].target);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (g_str_equal(field_text(json_array_get(rows, i), "state"), "failed"))
            return CLI_FAILED;
    return CLI_DONE;
}

CliExit doctor_command(GOptionContext *context, char **arguments, GError **error)
{
    static const Column columns[] = {
        {"part", COLUMN_SECTION, NULL}, {"name", COLUMN_FIGURE, NULL},
        {"state", COLUMN_FIGURE, NULL}, {"found", COLUMN_FIGURE, NULL},
        {"advice", COLUMN_NOTE, NULL},  {0},
    };
    Format format = FORMAT_TABLE;
    display_add_option(context, &format, NULL);
    g_auto(GStrv) words = cli_parse(context, arguments, error);
    if (!words || (*words && !cli_fail(error, CLI_USAGE, "doctor takes only options")))
        return CLI_USAGE;
    // Having no worker at all is the error to end with, and the advice is then wanted most.
    GPtrArray *found = workers_find(WORKERS_DESCRIBE_LIMIT, error);
    g_autoptr(GPtrArray) workers = found ? found : g_ptr_array_new();
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(toolchains); i++)
        add_toolchain(rows, workers, &toolchains[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        add_driver(rows, workers, &drivers[i]);
    add_devices(rows, workers, "cpu");
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        add_devices(rows, workers, drivers[i].target);
    add_mpi(rows, workers);
    // This comes first, since a worker that sees a GPU and then fails on it is still evidence.
    g_autofree char *gpu_evidence = gpu_presence_find(workers);
    for (guint i = 0; i < workers->len; i++) {
        Worker *worker = workers->pdata[i];
        if (!worker->unavailable && !add_kernel_check(rows, worker, error))
            return CLI_USAGE;
    }
    if (!display_rows(format, columns, rows, found ? error : nullptr))
        return CLI_USAGE;
    return print_conclusion(workers, rows, gpu_evidence);
}
