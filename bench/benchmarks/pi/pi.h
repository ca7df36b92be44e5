/* The mid-point rule for 4/(1+x²) on [0,1]. A kernel sums the heights of a run of slices.
 * The check also gives it a `width` of 0, where every height must be exactly 4. */
#pragma once

#include "bench/models/kernels.h"

struct pi_slices {
    int64_t first, count;
    double width;
};

/* `count` is at least 1. `sum` is in pinned memory, and is read once the queue has been waited for.
 */
typedef void pi_kernel(struct pi_slices slices, double *sum, const struct launch *launch);

/* What the host does while a device sums. `*arriving` is zero until the device's sum is back. */
struct pi_meanwhile {
    void (*run)(void *context, const volatile double *arriving);
    void *context;
};

struct pi_kernels {
    pi_kernel *sum[VARIANTS];
    /* The same kernels, not waited for until `meanwhile` has run. `*sum` starts as zero. Null in a
     * model that cannot share its work with the CPU. */
    void (*overlap)(enum variant variant, struct pi_slices slices, double *sum,
                    const struct launch *launch, struct pi_meanwhile meanwhile);
};

SHARED_INLINE double pi_height(int64_t slice, double width)
{
    double x = ((double)slice + 0.5) * width;
    return 4 / (1 + x * x);
}

/* The tuned algorithm adds a group of slices as fractions, n/d + 4/b = (n b + 4 d)/(d b), and
 * divides once. Each slice's b = 1 + x² comes from the last one's by its differences, so a slice
 * costs two additions and two multiplications, which many CPUs do in separate units. As b is at
 * most 2, d stays below 2^PI_GROUP. These are macros so that they serve scalars and vectors. */
enum { PI_GROUP = 64 };

#define PI_FRACTION(type)                                                                          \
    struct {                                                                                       \
        type b, b_step, quarter_n, d;                                                              \
    }

/* Makes `f` the height of the slice whose middle is at `x`. */
#define PI_BEGIN(f, x, width, one)                                                                 \
    ((f).b_step = (2 * (x) + (width)) * (width), (f).d = (f).b = 1 + (x) * (x),                    \
     (f).quarter_n = (one))

#define PI_ADD_NEXT(f, width)                                                                      \
    ((f).b += (f).b_step, (f).b_step += 2 * (width) * (width),                                     \
     (f).quarter_n = (f).quarter_n * (f).b + (f).d, (f).d *= (f).b)

#define PI_VALUE(f) (4 * (f).quarter_n / (f).d)

SHARED_INLINE double pi_consecutive(int64_t first, int count, double width)
{
    PI_FRACTION(double) fraction;
    double x = ((double)first + 0.5) * width;
    PI_BEGIN(fraction, x, width, 1);
    for (int slice = 1; slice < count; slice++)
        PI_ADD_NEXT(fraction, width);
    return PI_VALUE(fraction);
}

/* The sum of one of divide_up(count, PI_GROUP) groups. A whole one has a loop that unrolls. */
SHARED_INLINE double pi_group(struct pi_slices slices, int64_t group)
{
    int64_t first = slices.first + group * PI_GROUP, left = slices.count - group * PI_GROUP;
    return left >= PI_GROUP ? pi_consecutive(first, PI_GROUP, slices.width)
                            : pi_consecutive(first, (int)left, slices.width);
}

SHARED_INLINE struct pi_slices pi_within(struct pi_slices slices, struct span part)
{
    struct pi_slices within = {slices.first + part.first, part.count, slices.width};
    return within;
}
