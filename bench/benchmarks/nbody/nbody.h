/* Gravity between all pairs of bodies, with G = 1, and one leapfrog step. The check also gives the
 * kernels negative masses, and a softening_squared of 2^40 in f32 and 2^80 in f64. */
#pragma once

#include "bench/models/kernels.h"

#include <math.h>

struct __attribute__((aligned(16))) body {
    real x, y, z, mass;
};

struct triple {
    real x, y, z;
};

/* Some bodies, and the forces on them. */
struct nbody_set {
    const struct body *bodies;
    struct triple *forces;
    int64_t count;
};

/* A sum can be launched in pieces, so that MPI can move messages between them. */
enum { NBODY_PIECES = 8 };

/* A larger team would leave a GPU thread too few registers for `tuned`. */
enum { NBODY_TEAM_THREADS = 256 };

struct nbody_sum {
    struct nbody_set rows, columns;
    real softening_squared;
    struct span pieces;
};

struct nbody_step {
    struct nbody_set set;
    const struct triple *velocities;
    struct body *new_bodies;
    struct triple *new_velocities;
    real interval;
};

struct nbody_kernels {
    /* `plain` sets each row's force to the pull of all the columns, in one piece. `tuned` adds each
     * pair's force to its row and takes it from its column; if the rows are the columns, it visits
     * each pair once. */
    void (*sum[VARIANTS])(const struct nbody_sum *sum, const struct launch *launch);
    void (*add)(real *to, const real *from, int64_t count, const struct launch *launch);
    void (*step)(const struct nbody_step *step, const struct launch *launch);
};

/* Correctly rounded in every model: on a GPU, clang's sqrtf() is an approximation. */
SHARED_INLINE real nbody_sqrt(real value)
{
#if REAL_BITS == 64
    return sqrt(value);
#elif defined(__clang__)
    return __builtin_sqrtf(value);
#else
    return sqrtf(value);
#endif
}

/* The textbook's sum for one row. A CPU's file defines NBODY_SIMD, to let it be vectorised. */
SHARED_INLINE struct triple nbody_force_on(const struct body *own, const struct body *columns,
                                           int64_t count, real softening_squared)
{
    const struct body row = *own;
    real x = 0, y = 0, z = 0;
#ifdef NBODY_SIMD
#pragma omp simd reduction(+ : x, y, z)
#endif
    for (int64_t j = 0; j < count; j++) {
        real dx = columns[j].x - row.x, dy = columns[j].y - row.y, dz = columns[j].z - row.z;
        real inverse = 1 / nbody_sqrt(softening_squared + dx * dx + dy * dy + dz * dz);
        real scale = columns[j].mass * inverse * inverse * inverse;
        x += scale * dx;
        y += scale * dy;
        z += scale * dz;
    }
    struct triple force = {row.mass * x, row.mass * y, row.mass * z};
    return force;
}

/* Kick, then drift: velocities are half a step behind positions. */
SHARED_INLINE void nbody_step_body(struct nbody_step step, int64_t i)
{
    struct body body = step.set.bodies[i];
    struct triple force = step.set.forces[i], velocity = step.velocities[i];
    real kick = step.interval / body.mass;
    velocity.x += kick * force.x;
    velocity.y += kick * force.y;
    velocity.z += kick * force.z;
    body.x += step.interval * velocity.x;
    body.y += step.interval * velocity.y;
    body.z += step.interval * velocity.z;
    step.new_velocities[i] = velocity;
    step.new_bodies[i] = body;
}
