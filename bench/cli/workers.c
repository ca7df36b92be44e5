#include "bench/cli/workers.h"

#include "bench/cli/fields.h"
#include "bench/cli/process.h"

#include <string.h>

#define PREFIX "offbench-worker-"

constexpr int MIN_DESCRIBE_SECONDS = 5;

static void worker_free(void *data)
{
    Worker *worker = data;
    char *texts[] = {worker->path,     worker->name,   worker->model,
                     worker->compiler, worker->target, worker->unavailable};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    json_decref(worker->description);
    json_decref(worker->external);
    g_free(worker);
}

static void add_worker(GPtrArray *workers, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    if (!g_str_has_prefix(file, PREFIX) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    const char *name = file + strlen(PREFIX);
    const char *first = strchr(name, '-');
    const char *last = strrchr(name, '-');
    if (first == last)
        return;
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.path = g_steal_pointer(&path),
                       .name = g_strdup(name),
                       .model = g_strndup(name, first - name),
                       .compiler = g_strndup(first + 1, last - first - 1),
                       .target = g_strdup(last + 1)};
    g_ptr_array_add(workers, worker);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Worker *const *)a)->name, (*(Worker *const *)b)->name);
}

static bool is_list_of_names(const json_t *object, const char *key, const char *field)
{
    FIELD_FOREACH (item, object, key)
        if (!json_is_string(field ? json_object_get(item, field) : item))
            return false;
    return json_array_size(json_object_get(object, key)) > 0;
}

static bool is_description(const json_t *description)
{
    FIELD_FOREACH (benchmark, description, "benchmarks")
        if (!is_list_of_names(benchmark, "kernels", "name") ||
            !is_list_of_names(benchmark, "variants", NULL) ||
            !is_list_of_names(benchmark, "precisions", NULL) ||
            field_whole(benchmark, "default_size") < 1)
            return false;
    return *field_text(description, "model") && *field_text(description, "compiler") &&
           is_list_of_names(description, "benchmarks", "name");
}

// A runtime can print lines of its own around the answer.
static json_t *parse_description(const char *output)
{
    const char *start = *output == '{' ? output : strstr(output, "\n{");
    g_autoptr(json_t) description = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    return is_description(description) ? json_incref(description) : NULL;
}

static void take_answer(Worker *worker, Process *process)
{
    g_autofree char *ending = process_explain(process);
    worker->description = ending ? NULL : parse_description(process->text[PROCESS_OUTPUT]->str);
    if (!worker->description) {
        g_autofree char *said = cli_last_line(process->text[PROCESS_ERRORS]->str);
        worker->unavailable =
            g_strconcat("asked to describe itself, it ", ending ? ending : "gave no valid answer",
                        *said ? ": " : "", said, NULL);
    } else if (!is_list_of_names(worker->description, "devices", "name")) {
        const char *reason = field_text(worker->description, "unavailable");
        worker->unavailable = g_strdup(*reason ? reason : "it sees no device");
    }
}

static bool describe_all(GPtrArray *workers, double limit, GError **error)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (guint i = 0; i < workers->len; i++) {
        char *command[] = {((Worker *)workers->pdata[i])->path, "describe", NULL};
        Process *process = process_start(command, NULL, limit, error);
        if (!process)
            return false;
        g_ptr_array_add(processes, process);
    }
    while (process_watch((Process **)processes->pdata, processes->len))
        continue;
    for (guint i = 0; i < workers->len; i++)
        take_answer(workers->pdata[i], processes->pdata[i]);
    return true;
}

GPtrArray *workers_find(double limit, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, error) : NULL;
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(worker_free);
    for (const char *file; (file = g_dir_read_name(listing));)
        add_worker(workers, folder, file);
    g_ptr_array_sort(workers, by_name);
    if (!workers->len) {
        cli_fail(error, CLI_UNAVAILABLE, "there is no " PREFIX "* in %s; `make` builds them",
                 folder);
        return NULL;
    }
    limit = CLAMP(limit, MIN_DESCRIBE_SECONDS, WORKERS_DESCRIBE_LIMIT);
    return describe_all(workers, limit, error) ? g_steal_pointer(&workers) : NULL;
}

GPtrArray *workers_for(const GPtrArray *workers, const char *benchmark)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) external = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        Worker *worker = workers->pdata[i];
        if (!worker->external || worker_benchmark(worker, benchmark))
            g_ptr_array_add(worker->external ? external : own, worker);
    }
    return g_ptr_array_ref(external->len ? external : own);
}

json_t *worker_benchmark(const Worker *worker, const char *name)
{
    FIELD_FOREACH (benchmark, worker->description, "benchmarks")
        if (strcmp(field_text(benchmark, "name"), name) == 0)
            return benchmark;
    return NULL;
}

GPtrArray *workers_offers(const GPtrArray *workers, const char *benchmark)
{
    GPtrArray *offers = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        json_t *offer = worker_benchmark(workers->pdata[i], benchmark);
        if (offer)
            g_ptr_array_add(offers, offer);
    }
    return offers;
}

static bool same_device(const json_t *a, const json_t *b)
{
    static const char *const identities[] = {"uuid", "bus_id"};
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (*field_text(a, identities[i]) && *field_text(b, identities[i]))
            return g_ascii_strcasecmp(field_text(a, identities[i]), field_text(b, identities[i])) ==
                   0;
    return field_whole(a, "index") == field_whole(b, "index");
}

static json_t *find_device(const json_t *holder, const json_t *wanted)
{
    FIELD_FOREACH (device, holder, "devices")
        if (same_device(device, wanted))
            return device;
    return NULL;
}

json_t *workers_devices(const GPtrArray *workers, const char *target)
{
    json_t *devices = json_array();
    g_autoptr(json_t) holder = json_pack("{sO}", "devices", devices);
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        if (worker->unavailable || strcmp(worker->target, target) != 0)
            continue;
        // LLVM's OpenMP shows the one CPU as four devices.
        FIELD_FOREACH (device, worker->description, "devices")
            if (!find_device(holder, device) &&
                !(worker_on_cpu(worker) && json_array_size(devices)))
                json_array_append(devices, device);
    }
    return devices;
}

json_t *worker_device(const Worker *worker, const json_t *device)
{
    return find_device(worker->description, device);
}

bool worker_on_cpu(const Worker *worker)
{
    return strcmp(worker->target, "cpu") == 0;
}

const char *target_get_native_model(const char *target)
{
    return g_str_equal(target, "nvidia") ? "cuda" : g_str_equal(target, "amd") ? "hip" : "host";
}

char *workers_explain(const GPtrArray *workers)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        if (((Worker *)workers->pdata[i])->unavailable)
            cli_add_name(reasons, ((Worker *)workers->pdata[i])->unavailable);
    GString *text = g_string_new(NULL);
    for (guint r = 0; r < reasons->len; r++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; i < workers->len; i++)
            if (g_strcmp0(((Worker *)workers->pdata[i])->unavailable, reasons->pdata[r]) == 0)
                cli_add_name(names, ((Worker *)workers->pdata[i])->name);
        g_autofree char *joined = cli_join(names);
        g_string_append_printf(text, "\n  %s: %s", joined, (char *)reasons->pdata[r]);
    }
    return g_string_free(text, FALSE);
}
