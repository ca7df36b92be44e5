/* What the parts of the stand-in for libcuda.so.1 share. Its kernels do nothing. */
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { REGISTERS = 1 << 16 }; /* of a multiprocessor */

#define GIVE(to, value) (*(to) = (value), CUDA_SUCCESS)

/* With STANDIN_NOTES, tells the test of a call, in one write since ranks share the stream. */
#define note(format, ...)                                                                          \
    (void)(getenv("STANDIN_NOTES") && dprintf(2, "driver: " format "\n", ##__VA_ARGS__))
