/* A module is a shared library with one benchmark's offloaded kernels, installed as
 * PREFIX/lib/offbench/WORKER/NAME.so. Each has a device image of its own, so a kernel's registers
 * and inlining do not depend on other benchmarks. The offload runtime starts when the first module
 * is loaded, which is after the worker has chosen its devices. */
#pragma once

#include "bench/models/model.h"

/* False for every name if the model's kernels are linked into the worker. */
bool module_exists(const struct model *model, const char *name);

/* Loads the module, whose constructors register its kernels. Loading it again does nothing. */
void module_load(const struct model *model, const char *name);
