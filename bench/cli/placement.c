#include "bench/cli/placement.h"

#include "bench/cli/fields.h"
#include "bench/cli/gpu_presence.h"

#include <string.h>

static const char *const traits[] = {"model", "compiler", "target"};

// `name` is a worker's name, the compiler in it ("nvcc12"), or the compiler that it states: the
// family alone ("clang"), or with leading components of its version ("clang19", "clang-19.1").
static bool has_compiler(const Worker *worker, const char *name)
{
    if (g_str_equal(worker->name, name) || g_str_equal(worker->compiler, name))
        return true;
    g_autofree char *stated = g_ascii_strdown(field_text(worker->description, "compiler"), -1);
    size_t family_length = strcspn(stated, " ");
    if (!family_length || strncmp(stated, name, family_length) != 0)
        return false;
    const char *requested = name + family_length, *version = stated + family_length;
    if (!*requested)
        return true;
    requested += *requested == '-' || *requested == ' ';
    version += *version == ' ';
    return g_str_has_prefix(version, requested) && strchr(" .", version[strlen(requested)]);
}

static bool has_trait(const Worker *worker, const char *trait, const Value *value)
{
    if (strcmp(trait, "compiler") == 0)
        return has_compiler(worker, value->text);
    return strcmp(strcmp(trait, "model") == 0 ? worker->model : worker->target, value->text) == 0;
}

bool placement_matches_worker(const Worker *worker, Settings *settings)
{
    for (size_t t = 0; t < G_N_ELEMENTS(traits); t++) {
        GPtrArray *values = settings_values(settings, traits[t]);
        bool found = !values;
        for (guint i = 0; !found && i < values->len; i++)
            found = has_trait(worker, traits[t], values->pdata[i]);
        if (!found)
            return false;
    }
    return true;
}

static GPtrArray *having(const GPtrArray *workers, const char *trait, const Value *value)
{
    GPtrArray *matching = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        if (has_trait(workers->pdata[i], trait, value))
            g_ptr_array_add(matching, workers->pdata[i]);
    return matching;
}

static GPtrArray *usable(const GPtrArray *workers, bool on_cpu, bool on_gpu)
{
    GPtrArray *matching = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++) {
        Worker *worker = workers->pdata[i];
        if (!worker->unavailable && (worker_on_cpu(worker) ? on_cpu : on_gpu))
            g_ptr_array_add(matching, worker);
    }
    return matching;
}

// The first model, compiler or target that was asked for and that none of `workers` has.
static const Value *first_unserved(const GPtrArray *workers, Settings *settings, const char **trait)
{
    for (size_t t = 0; t < G_N_ELEMENTS(traits); t++) {
        GPtrArray *values = settings_values(settings, traits[t]);
        for (guint i = 0; values && i < values->len; i++) {
            g_autoptr(GPtrArray) matching = having(workers, traits[t], values->pdata[i]);
            *trait = traits[t];
            if (!matching->len)
                return values->pdata[i];
        }
    }
    return NULL;
}

static bool serves(const GPtrArray *workers, Settings *settings)
{
    const char *trait;
    return workers->len && !first_unserved(workers, settings, &trait);
}

static void refuse(const GPtrArray *workers, const GPtrArray *requested, const GPtrArray *chosen,
                   Settings *settings, GError **error)
{
    const char *trait;
    const Value *value = first_unserved(chosen, settings, &trait);
    g_autoptr(GPtrArray) matching = value ? having(requested, trait, value) : NULL;
    g_autofree char *reasons = workers_explain(matching ? matching : requested);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        cli_add_name(names, ((Worker *)workers->pdata[i])->name);
    g_autofree char *installed = cli_join(names);
    if (!value)
        cli_fail(error, CLI_UNAVAILABLE, "no worker can run here:%s", reasons);
    else if (*reasons)
        cli_fail(error, CLI_UNAVAILABLE, "%s: %s cannot run here:%s", value->origin, value->text,
                 reasons);
    else
        cli_fail(error, CLI_UNAVAILABLE,
                 "%s: no worker for '%s' fits what was asked; the installed ones are %s",
                 value->origin, value->text, installed);
}

static bool has_value(Settings *settings, const char *key, const char *text)
{
    GPtrArray *values = settings_values(settings, key);
    for (guint i = 0; values && i < values->len; i++)
        if (g_str_equal(((Value *)values->pdata[i])->text, text))
            return true;
    return false;
}

// Whether the settings, or an external benchmark's definition, name the CPU.
static bool is_cpu_requested(const GPtrArray *chosen, Settings *settings)
{
    for (guint i = 0; i < chosen->len; i++) {
        const Worker *worker = chosen->pdata[i];
        if (worker->external ||
            (worker_on_cpu(worker) && has_value(settings, "compiler", worker->name)))
            return true;
    }
    return has_value(settings, "target", "cpu") || has_value(settings, "model", "host");
}

// Fails if there is a GPU here, since a run on the CPU would then pass for one on the GPU.
static bool check_cpu_fallback(const GPtrArray *workers, const GPtrArray *matching,
                               Settings *settings, GError **error)
{
    g_autofree char *evidence = gpu_presence_find(workers);
    if (!evidence)
        return true;
    g_autoptr(GPtrArray) on_gpu = usable(matching, false, true);
    const char *trait;
    const Value *unserved = first_unserved(on_gpu, settings, &trait);
    g_autoptr(GPtrArray) candidates = unserved ? having(matching, trait, unserved) : nullptr;
    g_autofree char *reasons = workers_explain(candidates ? candidates : matching);
    return cli_fail(error, CLI_UNAVAILABLE,
                    "there is a GPU here (%s), but no %s%sworker can use it:%s\n"
                    "`offbench doctor` says what is missing; --target cpu measures the CPU instead",
                    evidence, unserved ? unserved->text : "", unserved ? " " : "",
                    *reasons ? reasons : " none is installed for it");
}

// GPUs if they serve all that was asked for; else the CPU, so that the models meet; else both. The
// CPU is used only on request, or where there is no GPU.
static GPtrArray *choose_workers(const GPtrArray *workers, Settings *settings, GError **error)
{
    static const struct {
        bool cpu, gpu;
    } preferences[] = {{.gpu = true}, {.cpu = true}, {.cpu = true, .gpu = true}};
    g_autoptr(GPtrArray) requested = g_ptr_array_new();
    for (guint i = 0; i < workers->len; i++)
        if (placement_matches_worker(workers->pdata[i], settings))
            g_ptr_array_add(requested, workers->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(preferences); i++) {
        g_autoptr(GPtrArray) chosen = usable(requested, preferences[i].cpu, preferences[i].gpu);
        if (serves(chosen, settings)) {
            if (preferences[i].cpu && !is_cpu_requested(chosen, settings) &&
                !check_cpu_fallback(workers, requested, settings, error))
                return nullptr;
            g_autofree char *reasons = workers_explain(requested);
            if (*reasons)
                cli_say_once("left out, since they cannot run here:%s", reasons);
            return g_steal_pointer(&chosen);
        }
        if (i + 1 == G_N_ELEMENTS(preferences))
            refuse(workers, requested, chosen, settings, error);
    }
    return NULL;
}

static bool place_on(GArray *placements, const GPtrArray *workers, const GPtrArray *chosen,
                     int64_t number)
{
    guint before = placements->len;
    g_autoptr(GPtrArray) blind = g_ptr_array_new();
    for (guint i = 0; i < chosen->len; i++) {
        const Worker *worker = chosen->pdata[i];
        g_autoptr(json_t) devices = workers_devices(workers, worker->target);
        const json_t *device = json_array_get(devices, number);
        Placement placement = {worker, number, device ? worker_device(worker, device) : NULL};
        if (placement.device)
            g_array_append_val(placements, placement);
        else
            cli_add_name(blind, worker->name);
    }
    g_autofree char *names = cli_join(blind);
    if (blind->len && placements->len > before)
        cli_say_once("left out on device %d, which they do not see: %s", (int)number, names);
    return placements->len > before;
}

GArray *placement_choose(const GPtrArray *workers, Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) chosen = choose_workers(workers, settings, error);
    if (!chosen)
        return NULL;
    g_autoptr(GArray) placements = g_array_new(FALSE, FALSE, sizeof(Placement));
    GPtrArray *numbers = settings_values(settings, "device");
    for (guint i = 0; i < (numbers ? numbers->len : 1); i++) {
        const Value *number = numbers ? numbers->pdata[i] : &(Value){.origin = "--device"};
        if (!place_on(placements, workers, chosen, number->whole)) {
            cli_fail(error, CLI_UNAVAILABLE,
                     "%s: no chosen worker sees device %d; see `offbench list devices`",
                     number->origin, (int)number->whole);
            return NULL;
        }
    }
    return g_steal_pointer(&placements);
}

void placement_mark_used(const Placement *placement, Settings *settings)
{
    SETTINGS_FOREACH (node, settings) {
        const Setting *setting = setting_find(g_tree_node_key(node));
        const GPtrArray *values = g_tree_node_value(node);
        for (guint i = 0; setting->role == SETTING_PLACE && i < values->len; i++) {
            Value *value = values->pdata[i];
            value->used |= setting->type == SETTING_WHOLE
                               ? value->whole == placement->number
                               : has_trait(placement->worker, setting->name, value);
        }
    }
}
