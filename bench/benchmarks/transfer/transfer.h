/* Managed and system memory move when a kernel touches them, so the probe needs one kernel. */
#pragma once

#include "bench/models/kernels.h"

struct transfer_kernels {
    void (*copy)(double *to, const double *from, int64_t n, const struct launch *launch);
};
