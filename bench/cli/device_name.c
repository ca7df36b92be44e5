#include "bench/cli/device_name.h"

#include "bench/cli/fields.h"
#include "bench/cli/named_regex.h"

#include <string.h>

#define CPU_PRODUCT                                                                                \
    "\\b(?:xeon|epyc|ryzen|threadripper|opteron|core(?:\\(tm\\))? (?:i\\d|ultra)|knights|"         \
    "power ?\\d+|graviton\\d*|a64fx|thunderx\\d*|neoverse|cortex|altra|ampere ?one|kunpeng|"       \
    "(?:sky|cascade ?|ice ?)lake|(?:broad|has)well|rapids|rome|milan|genoa|turin|grace|vera)\\b"
#define NVIDIA_PRODUCT "tesla|geforce|quadro|\\b(?:rtx|gtx|(?:gh|gb|[pvahb])[12]00s?\\b)"
#define AMD_PRODUCT "instinct|\\b(?:mi|gfx)\\d+"

const char *device_name_get_backend(const char *name)
{
    // The first match applies. A node or a superchip has both kinds of device.
    static struct {
        NamedRegex regex;
        const char *backend;
    } rules[] = {
        {{"\\b(?:cpu|processor)\\b"}, "cpu"},
        {{"^(?=.*" CPU_PRODUCT ").*(?:hopper|blackwell|rubin|" NVIDIA_PRODUCT "|" AMD_PRODUCT ")"},
         nullptr},
        {{CPU_PRODUCT}, "cpu"},
        {{"nvidia|" NVIDIA_PRODUCT}, "nvidia"},
        {{"radeon|vega|" AMD_PRODUCT}, "amd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (named_regex_matches(&rules[i].regex, name))
            return rules[i].backend;
    return nullptr;
}

const char *device_name_get_kind(const char *name)
{
    const char *backend = device_name_get_backend(name);
    if (!g_strcmp0(backend, "cpu"))
        return "cpu";
    return backend || strcasestr(name, "gpu") ? "gpu" : nullptr;
}

bool device_names_conflict(const char *first, const char *second)
{
    const char *first_backend = device_name_get_backend(first);
    const char *second_backend = device_name_get_backend(second);
    if (first_backend && second_backend && strcmp(first_backend, second_backend) != 0)
        return true;
    // A100, MI250 of MI250X, T4 or 7742; not gfx906, nor a PCI id, which drivers give as a name.
    static NamedRegex product_regex = {
        "(?<!device )\\b(?<product>(?:g[hb]|mi)\\d+|[pvahblt]\\d{2,3}|[lt]4|\\d{4})[a-z]?\\b"};
    g_autoptr(json_t) first_groups = named_regex_capture(&product_regex, first);
    g_autoptr(json_t) second_groups = named_regex_capture(&product_regex, second);
    return first_groups && second_groups &&
           g_ascii_strcasecmp(field_text(first_groups, "product"),
                              field_text(second_groups, "product")) != 0;
}
