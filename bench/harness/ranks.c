#include "bench/harness/ranks.h"

#include "bench/harness/executable.h"
#include "bench/harness/fatal.h"
#include "bench/harness/mpi_calls.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPI counts in `int`, so a longer message goes in pieces. */
enum { PIECE_BYTES = 1 << 30 };

struct ranks ranks = {.count = 1, .node_count = 1, .nodes = 1};
static const struct mpi_calls *mpi;

static const char *library_path(void)
{
    static char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/liboffbench-mpi.so", executable_get_directory());
    return path;
}

bool ranks_available(void)
{
    return access(library_path(), R_OK) == 0;
}

/* Open MPI and MPICH answer in an extension. With ROCm they ask HIP about each pointer, and it
 * mistakes or hangs on OpenMP's, so there no model goes by their word. */
bool ranks_claim_device_support(void)
{
    int (*query)(void) = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return ranks_max(!(query && !strcmp(worker_target.name, "nvidia") && query())) == 0;
}

/* Rank 0's variable counts, since launchers need not carry it to other nodes. */
void ranks_choose_buffers(bool probe_passed)
{
    if (!mpi)
        return;
    const char *text = ranks.rank == 0 ? getenv("OFFBENCH_GPU_AWARE_MPI") : NULL;
    if (text && *text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        fatal(OUTCOME_WRONG_REQUEST, "OFFBENCH_GPU_AWARE_MPI is '%s', and must be 0 or 1", text);
    double setting = ranks_max(text && *text ? *text - '0' : -1);
    ranks.takes_device_buffers = setting < 0 ? probe_passed : setting > 0;
}

void ranks_start(int count)
{
    if (count <= 1)
        return;
    /* Open MPI's own plug-ins need its symbols to be global. */
    void *library = dlopen(library_path(), RTLD_NOW | RTLD_GLOBAL);
    mpi = library ? dlsym(library, "offbench_mpi_calls") : NULL;
    if (!mpi)
        fatal(OUTCOME_CANNOT_RUN, "MPI is not available: %s", dlerror());
    mpi->start(&ranks);
    if (ranks.count != count)
        fatal(OUTCOME_CANNOT_RUN,
              "%d ranks were asked for, and %s sees %d: is the launcher its own?", count,
              ranks.library, ranks.count);
}

void ranks_stop(void)
{
    if (mpi)
        mpi->stop();
    mpi = NULL;
}

void ranks_abort(int code)
{
    if (mpi)
        mpi->abort(code);
}

void ranks_barrier(void)
{
    if (mpi)
        mpi->barrier();
}

void ranks_reduce(double *values, int count, enum reduction reduction)
{
    if (mpi)
        mpi->reduce(values, count, reduction);
}

static int piece_at(size_t done, size_t bytes)
{
    return (int)least(PIECE_BYTES, (int64_t)(bytes - done));
}

void ranks_broadcast(void *data, size_t bytes, int root)
{
    for (size_t done = 0; mpi && done < bytes; done += PIECE_BYTES)
        mpi->broadcast((char *)data + done, piece_at(done, bytes), root);
}

void ranks_gather_all(void *elements, int64_t total, size_t element_bytes)
{
    if (mpi && total > INT_MAX)
        fatal(OUTCOME_WRONG_REQUEST, "MPI can gather at most %d elements", INT_MAX);
    if (mpi)
        mpi->gather_all(elements, (int)total, (int)element_bytes);
}

struct span ranks_sharing(int key)
{
    return mpi ? mpi->sharing(key) : (struct span){0, 1};
}

void ranks_pass(void *data, size_t bytes, int peer, bool outgoing)
{
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
        mpi->pass((char *)data + done, piece_at(done, bytes), peer, outgoing);
}

void ranks_begin_send(struct requests *requests, const void *data, size_t bytes, int peer, int tag)
{
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
        mpi->begin_send(requests, (const char *)data + done, piece_at(done, bytes), peer, tag);
}

void ranks_begin_receive(struct requests *requests, void *data, size_t bytes, int peer, int tag)
{
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
        mpi->begin_receive(requests, (char *)data + done, piece_at(done, bytes), peer, tag);
}

void ranks_begin_reduce(struct requests *requests, double *values, int count,
                        enum reduction reduction)
{
    if (mpi)
        mpi->begin_reduce(requests, values, count, reduction);
}

bool ranks_progress(struct requests *requests)
{
    return !requests->count || mpi->progress(requests);
}

void ranks_wait(struct requests *requests)
{
    if (requests->count)
        mpi->wait(requests);
}
