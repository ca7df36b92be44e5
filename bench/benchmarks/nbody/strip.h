/* `tuned` in one GPU thread, in any model: a strip of a tile's rows stays in registers while the
 * columns pass by. */
#pragma once

#include "bench/benchmarks/nbody/pairs.h"

/* As many as fit a thread's registers, with their forces. */
#define STRIP_ROWS (REAL_BITS == 32 ? 8 : 4)

/* AMD's GPUs do two f32 operations in an instruction, so there rows go two by two. */
#if (defined(__HIPCC__) || defined(__AMDGCN__)) && REAL_BITS == 32
enum { STRIP_LANES = 2 };
typedef real strip_real __attribute__((vector_size(STRIP_LANES * sizeof(real))));
#define STRIP_LANE(value, lane) (value)[lane]
#define STRIP_SUM(value) ((value)[0] + (value)[1])
#else
enum { STRIP_LANES = 1 };
typedef real strip_real;
#define STRIP_LANE(value, lane) (value)
#define STRIP_SUM(value) (value)
#endif

struct strip_group {
    strip_real x, y, z, mass, force_x, force_y, force_z;
};

struct strip {
    struct strip_group groups[STRIP_ROWS / STRIP_LANES];
};

#define STRIP_INLINE SHARED_INLINE __attribute__((always_inline))
#define STRIP_AT(strip, r, field)                                                                  \
    STRIP_LANE((strip)->groups[(r) / STRIP_LANES].field, (r) % STRIP_LANES)

/* Takes the tile's rows `first`, `first + stride` and so on. A diagonal tile meets each pair in
 * both orders, so its rows count with half their mass. */
STRIP_INLINE void strip_load(struct strip *strip, const struct nbody_tile *tile, int first,
                             int stride)
{
    SHARED_UNROLLED
    for (int r = 0; r < STRIP_ROWS; r++) {
        struct body body = nbody_body_at(tile->rows, first + r * stride);
        STRIP_AT(strip, r, x) = body.x;
        STRIP_AT(strip, r, y) = body.y;
        STRIP_AT(strip, r, z) = body.z;
        STRIP_AT(strip, r, mass) = tile->is_diagonal ? body.mass / 2 : body.mass;
        STRIP_AT(strip, r, force_x) = 0;
        STRIP_AT(strip, r, force_y) = 0;
        STRIP_AT(strip, r, force_z) = 0;
    }
}

/* 1/r³, times `masses`. */
STRIP_INLINE strip_real strip_scale(strip_real squared, strip_real masses)
{
    strip_real inverse = squared;
    for (int lane = 0; lane < STRIP_LANES; lane++)
        STRIP_LANE(inverse, lane) = nbody_estimate(STRIP_LANE(squared, lane));
    strip_real inverse_squared = inverse * inverse, scale = masses * inverse * inverse_squared;
#if REAL_BITS == 64
    real error = squared * inverse_squared - 1;
    scale *= NBODY_SERIES_2(error);
#endif
    return scale;
}

/* Pairs a column with the strip's first `rows`, which must be a constant. Each force is added to
 * its row, and taken from `on_column`. */
STRIP_INLINE void strip_meet(struct strip *strip, int rows, const struct body *from,
                             struct triple *on_column, real softening_squared)
{
    const struct body column = *from;
    strip_real x = {on_column->x}, y = {on_column->y}, z = {on_column->z};
    SHARED_UNROLLED
    for (int group = 0; group < STRIP_ROWS / STRIP_LANES; group++) {
        if (group * STRIP_LANES >= rows)
            continue;
        struct strip_group *row = &strip->groups[group];
        strip_real dx = column.x - row->x, dy = column.y - row->y, dz = column.z - row->z;
        strip_real scale =
            strip_scale(softening_squared + dx * dx + dy * dy + dz * dz, row->mass * column.mass);
        row->force_x += scale * dx;
        row->force_y += scale * dy;
        row->force_z += scale * dz;
        x -= scale * dx;
        y -= scale * dy;
        z -= scale * dz;
    }
    on_column->x = STRIP_SUM(x);
    on_column->y = STRIP_SUM(y);
    on_column->z = STRIP_SUM(z);
}

STRIP_INLINE struct triple strip_force(const struct strip *strip, int r)
{
    struct triple force = {STRIP_AT(strip, r, force_x), STRIP_AT(strip, r, force_y),
                           STRIP_AT(strip, r, force_z)};
    return force;
}
