/* Standard MPI only. Its default error handler ends the job, so no call here can fail unseen. */
#include "bench/harness/mpi_calls.h"

#include <ctype.h>
#include <mpi.h>
#include <stdlib.h>

static MPI_Comm node;
/* MPICH's is the address 1, which GCC would warn of as an array that is too short. */
static MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;

static void *resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes);
    if (!resized)
        abort();
    return resized;
}

static MPI_Op operation(enum reduction reduction)
{
    return reduction == REDUCE_SUM ? MPI_SUM : MPI_MAX;
}

/* Keeps the name and version, without the blanks that MPICH pads them with. */
static void shorten(char *text)
{
    char *end = text;
    for (; *text && *text != ',' && *text != '\n'; text++)
        if (!isblank(*text) || !isblank(text[1]))
            *end++ = isblank(*text) ? ' ' : *text;
    *end = '\0';
}

static void start(struct ranks *world)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int provided, length;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &world->node_rank);
    MPI_Comm_size(node, &world->node_count);
    world->nodes = world->node_rank == 0;
    MPI_Allreduce(MPI_IN_PLACE, &world->nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(library, &length);
    shorten(library);
    world->library = library;
}

static void stop(void)
{
    MPI_Comm_free(&node);
    MPI_Finalize();
}

static void abort_all(int code)
{
    MPI_Abort(MPI_COMM_WORLD, code);
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void reduce(double *values, int count, enum reduction reduction)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation(reduction), MPI_COMM_WORLD);
}

static void broadcast(void *data, int bytes, int root)
{
    MPI_Bcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

static void gather_all(void *elements, int total, int element_bytes)
{
    int parts;
    MPI_Comm_size(MPI_COMM_WORLD, &parts);
    int *counts = resize(NULL, 2 * (size_t)parts * sizeof *counts), *firsts = counts + parts;
    for (int part = 0; part < parts; part++) {
        struct span span = span_of(total, part, parts);
        counts[part] = (int)span.count;
        firsts[part] = (int)span.first;
    }
    MPI_Datatype element;
    MPI_Type_contiguous(element_bytes, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Allgatherv(MPI_IN_PLACE, 0, element, elements, counts, firsts, element, MPI_COMM_WORLD);
    MPI_Type_free(&element);
    free(counts);
}

static struct span sharing(int key)
{
    MPI_Comm group;
    int place, count;
    MPI_Comm_split(node, key, 0, &group);
    MPI_Comm_rank(group, &place);
    MPI_Comm_size(group, &count);
    MPI_Comm_free(&group);
    return (struct span){place, count};
}

static void pass(void *data, int bytes, int peer, bool outgoing)
{
    if (outgoing)
        MPI_Send(data, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(data, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static MPI_Request *add_request(struct requests *requests)
{
    MPI_Request *all =
        resize(requests->native, (size_t)(requests->count + 1) * sizeof(MPI_Request));
    requests->native = all;
    return &all[requests->count++];
}

static void begin_send(struct requests *requests, const void *data, int bytes, int peer, int tag)
{
    MPI_Isend(data, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, add_request(requests));
}

static void begin_receive(struct requests *requests, void *data, int bytes, int peer, int tag)
{
    MPI_Irecv(data, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, add_request(requests));
}

static void begin_reduce(struct requests *requests, double *values, int count,
                         enum reduction reduction)
{
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation(reduction), MPI_COMM_WORLD,
                   add_request(requests));
}

static bool progress(struct requests *requests)
{
    int complete;
    MPI_Testall(requests->count, requests->native, &complete, no_statuses);
    return complete;
}

static void wait_all(struct requests *requests)
{
    MPI_Waitall(requests->count, requests->native, no_statuses);
    free(requests->native);
    *requests = (struct requests){0};
}

const struct mpi_calls offbench_mpi_calls = {
    .start = start,
    .stop = stop,
    .abort = abort_all,
    .barrier = barrier,
    .reduce = reduce,
    .broadcast = broadcast,
    .gather_all = gather_all,
    .sharing = sharing,
    .pass = pass,
    .begin_send = begin_send,
    .begin_receive = begin_receive,
    .begin_reduce = begin_reduce,
    .progress = progress,
    .wait = wait_all,
};
