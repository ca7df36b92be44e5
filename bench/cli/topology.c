#include "bench/cli/topology.h"

#include "bench/cli/fields.h"

#include <hwloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void set_count(json_t *row, const char *key, int count)
{
    if (count > 0)
        json_object_set_new(row, key, json_integer(count));
}

// "0-15,32-47"
static void set_list(json_t *row, const char *key, hwloc_const_bitmap_t members)
{
    char *text;
    if (hwloc_bitmap_list_asprintf(&text, members) < 0)
        return;
    json_object_set_new(row, key, json_string(text));
    free(text);
}

static void describe_cpu(hwloc_topology_t machine, json_t *row)
{
    const struct hwloc_obj *core = hwloc_get_obj_by_type(machine, HWLOC_OBJ_CORE, 0);
    set_count(row, "sockets", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PACKAGE));
    set_count(row, "cores", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE));
    set_count(row, "smt", core ? hwloc_bitmap_weight(core->cpuset) : 0);
    set_count(row, "numa_domains", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE));
    set_list(row, "allowed_cpus", hwloc_topology_get_allowed_cpuset(machine));
}

static void describe_gpu(hwloc_topology_t machine, json_t *row)
{
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(machine, field_text(row, "bus_id"));
    hwloc_obj_t near = device ? hwloc_get_non_io_ancestor_obj(machine, device) : NULL;
    if (!near)
        return;
    set_list(row, "near_cpus", near->cpuset);
    set_list(row, "near_numa", near->nodeset);
    for (hwloc_obj_t socket = NULL;
         (socket = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PACKAGE, socket));)
        if (hwloc_bitmap_isincluded(near->cpuset, socket->cpuset))
            json_object_set_new(row, "near_socket", json_integer(socket->logical_index));
}

// Null if hwloc cannot read the machine.
static hwloc_topology_t load(void)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return NULL;
    // A container sees the whole machine's shape, and its own CPUs as `allowed_cpus`.
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_type_filter(machine, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(machine) == 0)
        return machine;
    hwloc_topology_destroy(machine);
    return NULL;
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(hwloc_topology_t, hwloc_topology_destroy, NULL)

void topology_describe(json_t *devices)
{
    g_auto(hwloc_topology_t) machine = load();
    for (size_t i = 0; machine && i < json_array_size(devices); i++) {
        json_t *row = json_array_get(devices, i);
        (strcmp(field_text(row, "target"), "cpu") == 0 ? describe_cpu : describe_gpu)(machine, row);
    }
}
