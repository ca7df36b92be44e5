// Whether this process should have a GPU, judged without any worker or vendor library.
// OFFBENCH_SYSROOT names a directory to read in place of /, so that tests can describe a machine.
#pragma once

#include "bench/cli/workers.h"

// Returns the evidence that there is a GPU here, such as "/dev/nvidia0 exists", or null. A batch
// job or a Kubernetes pod has only the GPUs that it was given. Integrated graphics do not count.
char *gpu_presence_find(const GPtrArray *workers);

// Whether the kernel driver of the target, "nvidia" or "amd", has a device node for a GPU here.
bool gpu_has_device_node(const char *target);

// The target's discrete GPUs on the PCI bus, whether or not they have a driver.
int gpu_count_pci_devices(const char *target);
