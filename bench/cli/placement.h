// Decides which workers run, and on which devices, from `model`, `compiler`, `target` and `device`.
#pragma once

#include "bench/cli/settings.h"
#include "bench/cli/workers.h"

typedef struct {
    const Worker *worker;
    int64_t number;       // of the physical device, within its target
    const json_t *device; // the worker's own entry for it
} Placement;

// Whether the worker has one of the models, compilers and targets of `settings`.
bool placement_matches_worker(const Worker *worker, Settings *settings);

// Returns an array of Placement. Fails if anything that was asked for cannot run here.
GArray *placement_choose(const GPtrArray *workers, Settings *settings, GError **error);

// Marks the models, compilers, targets and devices of `settings` that a placement serves.
void placement_mark_used(const Placement *placement, Settings *settings);
