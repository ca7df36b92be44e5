#include "bench/cli/imported_device.h"

#include "bench/cli/device_name.h"
#include "bench/cli/fields.h"
#include "bench/cli/named_regex.h"

#include <string.h>

const char *imported_get_language(const json_t *run, const ImportOptions *options)
{
    static struct {
        const char *language, *field;
        NamedRegex regex;
    } ports[] = {
        {"Fortran", "banner", {"fortran"}},       {"Julia", "implementation", {"^julia;"}},
        {"Rust", "implementation", {"^rust;"}},   {"Scala", "implementation", {"; scala \\("}},
        {"Java", "implementation", {"\\(java "}},
    };
    const char *requested = value_string(run, "banner") ? nullptr : options->language;
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        if (named_regex_matches(&ports[i].regex, field_text(run, ports[i].field)) ||
            (requested && !g_ascii_strcasecmp(requested, ports[i].language)))
            return ports[i].language;
    return requested && g_ascii_strcasecmp(requested, "c++") != 0 ? requested : nullptr;
}

static char *normalize_model(const char *name)
{
    static const struct {
        const char *prefix, *model;
    } models[] = {{"openmp", "omp"}, {"openacc", "acc"}, {"sycl", "sycl"}, {"cudakernel", "cuda"}};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        if (!g_ascii_strncasecmp(name, models[i].prefix, strlen(models[i].prefix)))
            return g_strdup(models[i].model);
    return g_ascii_strdown(name, (gssize)strcspn(name, " "));
}

// Fortran has the models of C++. Each other language counts as one model.
static const char *get_logged_model(const json_t *run, const char *language)
{
    if (language && strcmp(language, "Fortran") != 0)
        return language;
    return field_text(run, value_string(run, "implementation") ? "implementation" : "api");
}

// The kind of device that the program needs, or null if it runs on both.
static const char *get_required_kind(const json_t *run, const char *language, const char *model)
{
    static NamedRegex cpu_regex = {
        "^(?:rust|scala):|^fortran:(?:openmp(?!target)|sequential)|^java:jdk-|^:(?:serial|tbb)|"
        "^julia:.*(?:plain|threaded|distributed)stream"};
    g_autofree char *program =
        g_strconcat(language ? language : "", ":", field_text(run, "implementation"), nullptr);
    if (!strcmp(model, "cuda") || !strcmp(model, "hip"))
        return "gpu";
    return !strcmp(model, "host") || named_regex_matches(&cpu_regex, program) ? "cpu" : nullptr;
}

static bool kinds_conflict(const char *first, const char *second)
{
    return first && second && strcmp(first, second) != 0;
}

// --device renames the device in the log, unless it evidently is another one.
static bool is_other_device(const json_t *run, const ImportOptions *options, const char *language)
{
    const char *logged = value_string(run, "device");
    if (!logged || !options->device)
        return false;
    g_autofree char *model = normalize_model(get_logged_model(run, language));
    const char *kind = device_name_get_kind(logged);
    return device_names_conflict(logged, options->device) ||
           kinds_conflict(kind ? kind : get_required_kind(run, language, model),
                          options->device_kind ? options->device_kind
                                               : device_name_get_kind(options->device));
}

// Drops the options that describe another device than this run's.
static ImportOptions resolve_device_options(const json_t *run, const ImportOptions *options,
                                            const char *language, const char *path)
{
    ImportOptions resolved = *options;
    char *logged = (char *)value_string(run, "device");
    if (is_other_device(run, options, language)) {
        cli_say_once("%s: runs on '%s' keep that device, since --device '%s' is another", path,
                     logged, options->device);
        resolved.device = resolved.device_kind = nullptr;
        if (*get_logged_model(run, language))
            resolved.model = nullptr;
    }
    if (logged && resolved.device && strcmp(logged, resolved.device) != 0)
        cli_say_once("%s: warning: --device replaces the log's '%s'", path, logged);
    if (!resolved.device)
        resolved.device = logged;
    return resolved;
}

static const char *resolve_kind(const ImportOptions *options, const char *required, GError **error)
{
    if (options->device_kind)
        return options->device_kind;
    const char *named = device_name_get_kind(options->device);
    if (kinds_conflict(named, required))
        cli_fail(error, CLI_USAGE,
                 "this program runs on a %s, but '%s' is a %s; import it with another --device, or "
                 "confirm with --device-kind",
                 required, options->device, named);
    else if (!named && !required)
        cli_fail(error, CLI_USAGE, "give --device-kind gpu or cpu for '%s'", options->device);
    else
        return named ? named : required;
    return nullptr;
}

bool imported_set_device(json_t *fields, const json_t *run, const ImportOptions *options,
                         const char *path, GError **error)
{
    const char *language = imported_get_language(run, options);
    ImportOptions resolved = resolve_device_options(run, options, language, path);
    const char *device = resolved.device;
    const char *model_name = resolved.model ? resolved.model : get_logged_model(run, language);
    g_autofree char *model = normalize_model(model_name);
    if (!device || !*model)
        return cli_fail(error, CLI_USAGE, "the log does not say what ran where; give %s%s%s",
                        device ? "" : "--device NAME", device || *model ? "" : " and ",
                        *model ? "" : "--model, such as omp or cuda");
    const char *kind = resolve_kind(&resolved, get_required_kind(run, language, model), error);
    if (!kind)
        return false;
    bool on_cpu = strcmp(kind, "cpu") == 0;
    // In C++, BabelStream has one name for OpenMP with and without offload.
    bool is_host = on_cpu && !strcmp(model, "omp") && !strcasestr(model_name, "target") &&
                   (!resolved.model || value_at(run, "settings.stated.model")) &&
                   strcasestr(model_name, "openmp");
    const char *backend = device_name_get_backend(device);
    field_set_text(fields, "model", is_host ? "host" : model);
    field_set_text(fields, "backend",
                   on_cpu                      ? "cpu"
                   : g_strcmp0(backend, "cpu") ? backend
                                               : nullptr);
    field_set_text(fields, "device", device);
    field_set_text(fields, "device_kind", kind);
    return true;
}
