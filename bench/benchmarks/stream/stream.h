/* The stream kernels. All read b and c, and all but dot write a. */
#pragma once

#include "bench/models/kernels.h"

enum stream_kernel {
    STREAM_COPY,
    STREAM_MUL,
    STREAM_ADD,
    STREAM_TRIAD,
    STREAM_DOT,
    STREAM_NSTREAM
};

struct stream_arrays {
    real *a;
    const real *b, *c;
    int64_t n;
    real scalar;
    double *sum; /* dot's result, in pinned memory */
};

struct stream_kernels {
    void (*run[VARIANTS])(enum stream_kernel kernel, const struct stream_arrays *arrays,
                          const struct launch *launch);
};

/* The 16-byte packs that a GPU thread loads at once, and whether it tells the caches to drop them.
 */
static const char *const stream_gpu_strategies[] = {"2-packs", "1-pack", "2-packs-streaming",
                                                    "4-packs-streaming", NULL};

/* The new value of a. These are macros so that they serve scalars and vectors alike, and so that
 * an operand that a kernel does not use is not loaded. */
#define STREAM_COPY_OF(a, b, c, scalar) (b)
#define STREAM_MUL_OF(a, b, c, scalar) ((scalar) * (b))
#define STREAM_ADD_OF(a, b, c, scalar) ((b) + (c))
#define STREAM_TRIAD_OF(a, b, c, scalar) ((b) + (scalar) * (c))
#define STREAM_NSTREAM_OF(a, b, c, scalar) ((a) + (b) + (scalar) * (c))

/* Products are formed in the working precision and summed in f64. */
#define STREAM_DOT_TERM(b, c) ((double)((b) * (c)))

/* The cases of a switch over the kernels that write a: LOOP(value) gets one of the macros above. */
#define STREAM_WRITING_CASES(LOOP)                                                                 \
    case STREAM_COPY:                                                                              \
        LOOP(STREAM_COPY_OF);                                                                      \
        break;                                                                                     \
    case STREAM_MUL:                                                                               \
        LOOP(STREAM_MUL_OF);                                                                       \
        break;                                                                                     \
    case STREAM_ADD:                                                                               \
        LOOP(STREAM_ADD_OF);                                                                       \
        break;                                                                                     \
    case STREAM_TRIAD:                                                                             \
        LOOP(STREAM_TRIAD_OF);                                                                     \
        break;                                                                                     \
    case STREAM_NSTREAM:                                                                           \
        LOOP(STREAM_NSTREAM_OF);                                                                   \
        break
