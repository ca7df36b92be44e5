/* `faults NAME` makes one mistake, which the emulation must catch. "none" makes none. */
#include "tests/gpu/rig.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 128 };

// clang-format off
#define FAULTS(X) \
    X(none) X(no_barrier_after_write) X(no_barrier_before_rewrite) X(unwritten_shared) \
    X(past_shared) X(divergent_barrier) X(early_return) X(divergent_shuffle) \
    X(past_buffer) X(misaligned) X(host_memory) X(other_device) \
    X(host_reads_device) X(too_many_threads) X(no_teams) X(no_wait)
// clang-format on
#define AS_ENUM(name) name,
#define AS_TEXT(name) #name,
enum fault { FAULTS(AS_ENUM) };

struct pair {
    double value, spare[2]; /* large enough to be copied as a whole */
};

/* Each thread passes its number to its neighbour through shared memory, twice. */
GPU_KERNEL pass_on(fault mistake, double *out)
{
    __shared__ pair tile[THREADS];
    unsigned t = threadIdx.x;
    if (mistake == early_return && t >= THREADS / 2)
        return;
    pair own = {(double)t, {}};
    for (int pass = 0; pass < 2; pass++) {
        if (mistake != unwritten_shared || blockIdx.x == 0)
            tile[t + (mistake == past_shared)] = own;
        if (mistake == divergent_barrier && t < THREADS / 2)
            __syncthreads();
        else if (mistake != no_barrier_after_write)
            __syncthreads();
        own = tile[t ^ 1];
        if (mistake != no_barrier_before_rewrite)
            __syncthreads();
    }
    if (mistake != divergent_shuffle || t % 2)
        own.value = gpu_shuffle_xor(own.value, 1);
    if (mistake == misaligned)
        *(double2 *)(out + 1) = double2{1, 2};
    out[gpu_thread() + (mistake == past_buffer)] = own.value;
}

static fault named(const char *name)
{
    const char *names[] = {FAULTS(AS_TEXT)};
    int i = 0;
    while (strcmp(names[i], name) != 0)
        i++;
    return (fault)i;
}

int main(int, char **arguments)
{
    const int teams = 2, count = teams * THREADS;
    fault mistake = named(arguments[1]);
    rig own(0), other(1);
    double *result = own.doubles(MEMORY_PINNED, count), *out = own.doubles(MEMORY_EXPLICIT, count);
    if (mistake == host_memory)
        out = (double *)malloc(count * sizeof *out);
    if (mistake == other_device)
        out = other.doubles(MEMORY_EXPLICIT, count);

    gpu_shape shape = {&own.queue, mistake == no_teams ? 0 : teams,
                       mistake == too_many_threads ? 2 * MAX_TEAM_THREADS : THREADS};
    GPU_LAUNCH(pass_on, shape, mistake, out);
    struct copy download = {&own.buffers[0], 0, &own.buffers[1], 0, count * sizeof *out};
    worker_model->copy(&own.queue, &download);
    if (mistake != no_wait)
        own.wait();
    for (int i = 0; i < count; i++)
        EXPECT((mistake == host_reads_device ? out : result)[i] == (i % THREADS ^ 1),
               "wrong result %f", result[i]);
}
