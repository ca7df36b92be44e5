#include "bench/cli/compose.h"

#include "bench/cli/build.h"
#include "bench/cli/external.h"
#include "bench/cli/fields.h"
#include "dataset/record.h"

#include <string.h>

static void copy_as(json_t *to, const char *name, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);
    if (value)
        json_object_set(to, name, value);
}

static void copy(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        copy_as(to, *keys, from, *keys);
}

static json_t *environment(void)
{
    json_t *env = json_pack("{ss ss}", "version", build_version, "revision", build_revision);
    field_set_text(env, "host", g_get_host_name());
    field_set_text(env, "node", g_getenv("OFFBENCH_NODE"));
    field_set_text(env, "pod", g_getenv("OFFBENCH_POD"));
    field_set_text(env, "image", g_getenv("OFFBENCH_IMAGE"));
    field_set_text(env, "site", g_getenv("OFFBENCH_SITE"));
    return env;
}

json_t *compose_labels(Settings *settings)
{
    json_t *labels = json_object();
    SETTINGS_FOREACH (node, settings) {
        const char *key = g_tree_node_key(node);
        if (g_str_has_prefix(key, SETTINGS_LABEL))
            json_object_set_new(labels, key + strlen(SETTINGS_LABEL),
                                json_string(settings_value(settings, key)->text));
    }
    return labels;
}

json_t *compose_run(const char *id, Settings *settings, json_t *invocation, const char *wrapper)
{
    json_t *run =
        json_pack("{si ss so so sO}", "schema", RECORD_SCHEMA, "run", id, "env", environment(),
                  "labels", compose_labels(settings), "invocation", invocation);
    field_set_text(run, "wrapper", wrapper);
    return run;
}

static const json_t *offer_of(const Job *job)
{
    return worker_benchmark(job->placement.worker, field_text(job->request, "benchmark"));
}

// What it takes to find this job in its run, or to ask for it alone.
static void add_choices(json_t *invocation, const Job *job)
{
    const Worker *worker = job->placement.worker;
    json_object_update_new(invocation,
                           json_pack("{sI ss sI}", "job", (json_int_t)job->number, "target",
                                     worker->target, "device", (json_int_t)job->placement.number));
    field_set_text(invocation, "compiler", worker->compiler);
    if (!worker->external)
        copy(invocation, job->request, (const char *[]){"seconds", "repetitions", "energy", NULL});
}

// What a worker would say for itself.
static void add_external(json_t *stamp, const Job *job)
{
    g_auto(GStrv) command = external_command(job->placement.worker, job->request);
    json_object_set_new(stamp, "source", json_pack("{so}", "command", field_list(command)));
    copy_as(json_object_get(stamp, "env"), "driver", job->placement.device, "driver");
}

json_t *compose_job(const json_t *run, const Job *job, int round)
{
    json_t *stamp = json_deep_copy(run);
    json_object_set_new(stamp, "round", json_integer(round));
    add_choices(json_object_get(stamp, "invocation"), job);
    copy(stamp, job->request,
         (const char *[]){"benchmark", "variant", "precision", "size", "params", "ranks", NULL});
    copy(stamp, job->placement.worker->description,
         (const char *[]){"model", "backend", "compiler", "flags", NULL});
    copy_as(stamp, "benchmark_version", offer_of(job), "version");
    copy_as(stamp, "kernel_revision", offer_of(job), "revision");
    copy_as(stamp, "device", job->placement.device, "name");
    copy_as(stamp, "device_kind", job->placement.device, "kind");
    copy_as(stamp, "device_uuid", job->placement.device, "uuid");
    if (json_object_size(job->runtime_env))
        json_object_set(stamp, "runtime_env", job->runtime_env);
    if (job->placement.worker->external)
        add_external(stamp, job);
    return stamp;
}

void compose_overlay(json_t *fields, json_t *upper)
{
    json_t *env = json_object();
    json_object_update(env, json_object_get(fields, "env"));
    json_object_update(env, json_object_get(upper, "env"));
    json_object_update(fields, upper);
    json_object_set_new(fields, "env", env);
}

static void set_identity(json_t *record)
{
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *time = time_to_text(g_get_real_time());
    field_set_text(record, "id", id);
    field_set_text(record, "time", time);
}

json_t *compose_record(json_t *stamp, const Job *job, const char *kernel, json_t *reported)
{
    // The leading fields are placed first, for those who read the file by eye.
    json_t *record =
        json_pack("{sn sn sn sn sn sn sn sn ss sn sn sn sn sn sn sn sn}", "schema", "id", "run",
                  "round", "time", "status", "reason", "benchmark", "kernel", kernel, "variant",
                  "precision", "size", "params", "model", "device", "value", "unit");
    FIELD_FOREACH (offered, offer_of(job), "kernels")
        if (strcmp(field_text(offered, "name"), kernel) == 0)
            copy_as(record, "unit", offered, "unit");
    json_object_update(record, stamp);
    compose_overlay(record, reported);
    copy(record, stamp,
         (const char *[]){"schema", "run", "round", "benchmark", "variant", "precision", "size",
                          "params", "ranks", "labels", "invocation", "wrapper", "runtime_env",
                          NULL});
    set_identity(record);
    if (strcmp(field_text(record, "status"), "ok") != 0) {
        json_object_set_new(record, "value", json_null());
        json_object_del(record, "samples");
    }
    return record;
}
