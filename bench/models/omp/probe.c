/* The target region that proves offload. It is apart from runtime.c, so that a GPU worker's
 * executable holds no device code and starts no runtime before main. */
#include "bench/models/omp/offload.h"

static bool runs_on_host(int device)
{
    int on_host = 1;
    /* Without `parallel` clang would make a generic region, and one of those in a program doubles
     * the registers of its reductions. */
#pragma omp target parallel num_threads(1) device(device) map(from : on_host)
    on_host = omp_is_initial_device();
    return on_host;
}

__attribute__((constructor)) static void register_probe(void)
{
    offload_register_probe(runs_on_host);
}
