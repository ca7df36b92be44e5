/* What the files of the reference code share: the inputs, and a rank's state. */
#pragma once

#include "bench/benchmarks/nbody/nbody.h"
#include "bench/harness/arrays.h"
#include "bench/harness/benchmark.h"

#define nbody_spread REAL_SYMBOL(nbody_spread)
#define nbody_check REAL_SYMBOL(nbody_check)
#define nbody_check_pairs REAL_SYMBOL(nbody_check_pairs)
#define nbody_fill_bodies REAL_SYMBOL(nbody_fill_bodies)

#define NBODY_SOFTENING 0x1p-5

struct nbody {
    struct job *job;
    struct span share;
    struct buffer *bodies, *velocities, *forces, *new_bodies, *new_velocities;
    struct nbody_step step;
    struct triple *host_forces; /* for the check */
    void *spread;               /* the state of nbody_spread[variant] */
};

/* How a variant finds the forces on a rank's bodies from those of all ranks. */
struct nbody_spread {
    struct footprint (*plan)(const struct job *job);
    void *(*create)(struct job *job);
    void (*poison)(const struct nbody *nbody);
    void (*find_forces)(const struct nbody *nbody, real softening, const struct launch *launch);
};

extern const struct nbody_spread nbody_spread[VARIANTS];

bool nbody_check(void *state, int kernel, const struct launch *launch);
/* Collective. Overwrites `bodies` and `forces`, and reports through check_failed(). */
void nbody_check_pairs(const struct nbody *nbody, const struct launch *launch);
/* Writes this rank's input bodies to `bodies`. */
void nbody_fill_bodies(const struct nbody *nbody);

/* From -1 to 1, and exact in f32. */
static inline real nbody_random(int64_t index, uint32_t stream)
{
    return (real)(index_hash(index, stream) >> 8) * (real)0x1p-23 - 1;
}

/* Any rank can make any body, so none needs to hold them all. Masses are from 0.5 to 1.5. */
static inline struct body nbody_input_body(int64_t index)
{
    real mass = (real)(index_hash(index, 3) >> 9) * (real)0x1p-23 + (real)0.5;
    return (struct body){nbody_random(index, 0), nbody_random(index, 1), nbody_random(index, 2),
                         mass};
}

static inline struct triple nbody_input_velocity(int64_t index)
{
    return (struct triple){nbody_random(index, 4), nbody_random(index, 5), nbody_random(index, 6)};
}

static inline struct nbody_set nbody_own(const struct nbody *nbody)
{
    return nbody->step.set;
}
