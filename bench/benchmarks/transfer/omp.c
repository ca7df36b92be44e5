#include "bench/benchmarks/transfer/transfer.h"
#include "bench/models/omp/offload.h"

static void UNIQUE(copy)(double *to, const double *from, int64_t n, const struct launch *launch)
{
    OFFLOAD_LOOP(launch, n, is_device_ptr(to, from),
                 for (int64_t i = 0; i < n; i++) to[i] = from[i];);
}

static const struct transfer_kernels kernels = {UNIQUE(copy)};
KERNELS_REGISTER("transfer", "omp", &kernels, NULL)
