/* MPI as benchmarks see it. With one rank MPI is not loaded, and the collectives do nothing.
 * Only the main thread calls these. */
#pragma once

#include "bench/models/kernels.h"

struct ranks {
    int rank, count;
    int node_rank, node_count; /* among the ranks on this node */
    int nodes;
    bool takes_device_buffers; /* MPI is given device memory, in place of staged copies */
    const char *library;
};

extern struct ranks ranks;

enum reduction { REDUCE_SUM, REDUCE_MAX };

/* Operations in flight. Zero it before use; it is empty again after ranks_wait(). */
struct requests {
    void *native;
    int count;
};

/* Whether this installation has MPI. */
bool ranks_available(void);
/* Joins the launcher's job, which must have `count` ranks. */
void ranks_start(int count);
void ranks_stop(void);
/* Collective: whether MPI says that it takes device memory. The answer can be wrong. */
bool ranks_claim_device_support(void);
/* Collective: sets `takes_device_buffers` by OFFBENCH_GPU_AWARE_MPI, or else to `probe_passed`. */
void ranks_choose_buffers(bool probe_passed);
/* Ends the other ranks, if there are any. */
void ranks_abort(int code);

void ranks_barrier(void);
/* In place; every rank gets the result. */
void ranks_reduce(double *values, int count, enum reduction reduction);
void ranks_broadcast(void *data, size_t bytes, int root);
/* In place: rank r contributes span_of(total, r, ranks.count) of the elements. */
void ranks_gather_all(void *elements, int64_t total, size_t element_bytes);
/* This rank's place (`first`) among the `count` ranks on its node that give the same key. */
struct span ranks_sharing(int key);

/* A blocking send or receive, which has the lowest latency. */
void ranks_pass(void *data, size_t bytes, int peer, bool outgoing);

void ranks_begin_send(struct requests *requests, const void *data, size_t bytes, int peer, int tag);
void ranks_begin_receive(struct requests *requests, void *data, size_t bytes, int peer, int tag);
void ranks_begin_reduce(struct requests *requests, double *values, int count,
                        enum reduction reduction);
/* Lets MPI move messages while the caller computes; true once all are complete. */
bool ranks_progress(struct requests *requests);
void ranks_wait(struct requests *requests);

static inline struct span ranks_share(int64_t total)
{
    return span_of(total, ranks.rank, ranks.count);
}

static inline double ranks_sum(double value)
{
    ranks_reduce(&value, 1, REDUCE_SUM);
    return value;
}

static inline double ranks_max(double value)
{
    ranks_reduce(&value, 1, REDUCE_MAX);
    return value;
}
