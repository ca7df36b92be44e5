/* Compiles only if nvcc or hipcc accepts its host compiler, that compiler's headers and the GPU. */
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

#include <algorithm>
#include <cmath>

__global__ void compute_roots(double *values)
{
    values[threadIdx.x] = sqrt(values[threadIdx.x]);
}
