// The command line that starts a job:
// [LAUNCHER -n RANKS [env NAME=VALUE...]] [WRAPPER] WORKER run REQUEST CHANNEL.
#pragma once

#include "bench/cli/matrix.h"

typedef struct {
    GStrv launcher, wrapper; // the second is null unless the run is profiled
} Launch;

// Splits both as a shell would, without running one; either may be null.
bool launch_init(Launch *launch, const char *launcher, const char *wrapper, GError **error);

// Fails if the matrix needs a program that is not there.
bool launch_check(const Launch *launch, const Matrix *matrix, GError **error);
void launch_clear(Launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

GStrv launch_command(const Launch *launch, const Job *job, int round, json_t *kernels,
                     const char *channel, bool gpu_aware_mpi);
// LAUNCHER -n RANKS [env NAME=VALUE...] WORKER probe-mpi REQUEST
GStrv launch_build_probe_command(const Launch *launch, const Job *job);
GStrv launch_environment(const Job *job);
