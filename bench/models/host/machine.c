#include "bench/models/host/machine.h"

#include "bench/harness/fatal.h"

#include <stdio.h>

hwloc_topology_t machine_topology(void)
{
    static hwloc_topology_t topology;
    if (!topology && (hwloc_topology_init(&topology) || hwloc_topology_load(topology)))
        fatal(OUTCOME_CANNOT_RUN, "hwloc cannot read this machine's topology");
    return topology;
}

static const char *processor_fact(const char *name)
{
    hwloc_obj_t object = hwloc_get_obj_by_type(machine_topology(), HWLOC_OBJ_PU, 0);
    while (object && !hwloc_obj_get_info_by_name(object, name))
        object = object->parent;
    return object ? hwloc_obj_get_info_by_name(object, name) : NULL;
}

/* A product number is a word with at least three digits, such as "7702", "7B13" or "E5-2680".
 * Hypervisors can hide it, as in "AMD EPYC" or "Intel(R) Xeon(R) CPU @ 2.20GHz". */
static bool has_product_number(const char *brand)
{
    int digit_count = 0;
    for (; *brand && *brand != '@' && digit_count < 3; brand++)
        digit_count = *brand == ' ' ? 0 : digit_count + (*brand >= '0' && *brand <= '9');
    return digit_count == 3;
}

static void write_name(char *name, size_t capacity)
{
    const char *brand = processor_fact("CPUModel");
    const char *family = processor_fact("CPUFamilyNumber");
    const char *model = processor_fact("CPUModelNumber");
    const char *implementer = processor_fact("CPUImplementer"), *part = processor_fact("CPUPart");
    const bool is_specific = brand && has_product_number(brand);
    if (!is_specific && implementer && part)
        snprintf(name, capacity, "Arm %s part %s", implementer, part);
    else if (!is_specific && family && model)
        snprintf(name, capacity, "%s (family %s model %s)", brand ? brand : "CPU", family, model);
    else
        snprintf(name, capacity, "%s", brand ? brand : "unknown CPU");
}

void machine_identify(struct identity *identity)
{
    *identity = (struct identity){
        .reads_system_memory = true,
        .multiprocessors = 1,
        .memory_bytes = hwloc_get_root_obj(machine_topology())->total_memory,
    };
    write_name(identity->name, sizeof identity->name);
}
