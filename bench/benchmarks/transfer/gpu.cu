#include "bench/benchmarks/transfer/transfer.h"
#include "bench/models/gpu/gpu.h"

GPU_KERNEL transfer_copy(double *__restrict__ to, const double *__restrict__ from, int64_t n)
{
    GPU_FOR_THREADS (i, 0, n)
        to[i] = from[i];
}

static void copy(double *to, const double *from, int64_t n, const struct launch *launch)
{
    GPU_LAUNCH(transfer_copy, gpu_covering(launch, n), to, from, n);
}

static const struct transfer_kernels kernels = {copy};
KERNELS_REGISTER("transfer", GPU_MODEL, &kernels, NULL)
