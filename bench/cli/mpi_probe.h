// Decides whether a job may pass device memory to MPI, by launching the worker's `probe-mpi`.
#pragma once

#include "bench/cli/launch.h"

// Returns true if the probe passed for the job's worker, ranks, device, memory kind and
// environment. The first call for each such combination runs it, so call this only between jobs.
[[nodiscard]] bool mpi_probe_verify_device_buffers(const Launch *launch, const Job *job);
