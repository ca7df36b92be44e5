/* The calls of liboffbench-mpi.so. Workers load it only when they have ranks, so they start fast,
 * run where there is no MPI, and take a site's own MPI with one small rebuild. */
#pragma once

#include "bench/harness/ranks.h"

struct mpi_calls {
    void (*start)(struct ranks *ranks);
    void (*stop)(void);
    void (*abort)(int code);
    void (*barrier)(void);
    void (*reduce)(double *values, int count, enum reduction reduction);
    void (*broadcast)(void *data, int bytes, int root);
    void (*gather_all)(void *elements, int total, int element_bytes);
    struct span (*sharing)(int key);
    void (*pass)(void *data, int bytes, int peer, bool outgoing);
    void (*begin_send)(struct requests *requests, const void *data, int bytes, int peer, int tag);
    void (*begin_receive)(struct requests *requests, void *data, int bytes, int peer, int tag);
    void (*begin_reduce)(struct requests *requests, double *values, int count,
                         enum reduction reduction);
    bool (*progress)(struct requests *requests);
    void (*wait)(struct requests *requests);
};

extern const struct mpi_calls offbench_mpi_calls;
