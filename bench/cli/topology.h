// The machine's shape, from hwloc.
#pragma once

#include <jansson.h>

// Adds to the rows of `list devices`: sockets, cores, SMT and NUMA domains for a CPU, and the
// nearest socket, NUMA domains and CPUs for a GPU with a `bus_id`. What is unknown stays absent.
void topology_describe(json_t *devices);
