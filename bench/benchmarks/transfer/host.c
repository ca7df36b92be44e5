#include "bench/benchmarks/transfer/transfer.h"

static void copy(double *to, const double *from, int64_t n, const struct launch *launch)
{
    (void)launch;
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        to[i] = from[i];
}

static const struct transfer_kernels kernels = {copy};
KERNELS_REGISTER("transfer", "host", &kernels, NULL)
