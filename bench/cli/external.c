#include "bench/cli/external.h"

#include "bench/cli/definition.h"
#include "bench/cli/device_name.h"
#include "bench/cli/fields.h"
#include "bench/cli/gpu_presence.h"

#include <string.h>

constexpr size_t REVISION_LENGTH = 12;

static json_t *describe_parameters(json_t *external)
{
    json_t *parameters = json_array();
    const char *name;
    json_t *parameter;
    json_object_foreach (json_object_get(external, "parameters"), name, parameter) {
        json_t *named = json_pack("{ss}", "name", name);
        json_object_update(named, parameter);
        json_array_append_new(parameters, named);
    }
    // As a parameter, it keeps a best from being compared with a mean.
    const char *statistic = value_string(external, "statistic");
    if (statistic)
        json_array_append_new(parameters, json_pack("{ss ss s[s]}", "name", "statistic", "default",
                                                    statistic, "choices", statistic));
    return parameters;
}

// Another command, pattern or binary is another build. Any word may be the binary, as after `env`.
static char *compute_revision(const json_t *external)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(json_t) method = json_pack("[OO]", json_object_get(external, "command"),
                                         json_object_get(external, "figures"));
    g_autofree char *text = field_key(method);
    g_checksum_update(digest, (const guchar *)text, -1);
    FIELD_FOREACH (word, external, "command") {
        g_autofree char *path = g_find_program_in_path(json_string_value(word));
        g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
        if (file)
            g_checksum_update(digest, (const guchar *)g_mapped_file_get_contents(file),
                              (gssize)g_mapped_file_get_length(file));
    }
    return g_strndup(g_checksum_get_string(digest), REVISION_LENGTH);
}

static json_t *describe_benchmark(const char *name, json_t *external, bool mpi)
{
    json_t *kernels = json_array();
    const char *kernel;
    json_t *figure;
    json_object_foreach (json_object_get(external, "figures"), kernel, figure)
        json_array_append_new(
            kernels, json_pack("{ss ss}", "name", kernel, "unit", field_text(figure, "unit")));
    g_autofree char *revision = compute_revision(external);
    return json_pack("{ss ss so so s[O*] sO* so*}", "name", name, "revision", revision, "kernels",
                     kernels, "params", describe_parameters(external), "precisions",
                     json_object_get(external, "precision"), "default_size",
                     json_object_get(external, "size"), "max_ranks", mpi ? NULL : json_integer(1));
}

// Returns null if a program can run on `devices`, the devices that workers see, and else the
// reason. A `device` in the suite is only a name, so a GPU that does not contradict it must be
// present.
static char *explain_missing_device(const json_t *devices, const json_t *external)
{
    const char *target = field_text(external, "target");
    const char *name = value_string(external, "device");
    const char *found = value_string(json_array_get(devices, 0), "name");
    if (name && found && device_names_conflict(name, found))
        return g_strdup_printf("its suite names the device '%s', but device 0 is '%s'", name,
                               found);
    if (found || (name && (!strcmp(target, "cpu") || gpu_has_device_node(target))))
        return nullptr;
    return g_strdup_printf(
        "no worker sees a device of the target %s%s; see `offbench list devices`", target,
        name ? ", and /dev has none" : "");
}

// Sets `*unavailable` if there is none.
static json_t *describe_devices(const GPtrArray *workers, const json_t *external,
                                char **unavailable)
{
    const char *target = field_text(external, "target");
    g_autoptr(json_t) devices = workers_devices(workers, target);
    *unavailable = explain_missing_device(devices, external);
    if (*unavailable)
        return json_array();
    if (json_object_get(external, "device"))
        return json_pack("[{si ss ss}]", "index", 0, "name", field_text(external, "device"), "kind",
                         strcmp(target, "cpu") == 0 ? "cpu" : "gpu");
    // A program that cannot be told which device to use takes the first.
    while (json_array_size(devices) > 1 && !json_is_true(json_object_get(external, "any_device")))
        json_array_remove(devices, 1);
    return json_incref(devices);
}

static Worker *create_worker(const GPtrArray *workers, const char *name, json_t *external)
{
    const char *model = field_text(external, "model");
    const char *target = field_text(external, "target");
    bool mpi = strcmp(field_text(external, "mpi"), "true") == 0;
    Worker *worker = g_new0(Worker, 1);
    json_t *devices = describe_devices(workers, external, &worker->unavailable);
    worker->path = g_strdup(json_string_value(json_array_get(value_at(external, "command"), 0)));
    worker->name = g_strjoin("-", name, model, target, NULL);
    worker->model = g_strdup(model);
    worker->compiler = g_strdup("");
    worker->target = g_strdup(target);
    worker->external = json_incref(external);
    worker->description = json_pack("{ss ss sO* sO* sb so s[o]}", "model", model, "backend", target,
                                    "compiler", json_object_get(external, "compiler"), "flags",
                                    json_object_get(external, "flags"), "mpi", mpi, "devices",
                                    devices, "benchmarks", describe_benchmark(name, external, mpi));
    return worker;
}

bool external_add_workers(GPtrArray *workers, json_t *definitions, GError **error)
{
    g_autoptr(GPtrArray) own = workers_for(workers, "");
    const char *name;
    json_t *definition;
    json_object_foreach (definitions, name, definition) {
        for (guint i = 0; i < own->len; i++)
            if (worker_benchmark(own->pdata[i], name))
                return cli_fail(error, CLI_USAGE, "%s: one of offbench's own has that name",
                                field_text(definition, "origin"));
        FIELD_FOREACH (program, definition, "programs") {
            g_autoptr(json_t) external = json_copy(definition);
            json_object_update(external, program);
            g_ptr_array_add(workers, create_worker(own, name, external));
        }
    }
    return true;
}

GStrv external_command(const Worker *worker, const json_t *request)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    FIELD_FOREACH (template, worker->external, "command") {
        g_autofree char *word = definition_expand(json_string_value(template), request, false);
        g_strv_builder_add(command, word);
    }
    return g_strv_builder_end(command);
}
