/* CUDA 12 declares cospi and sinpi in a way that clashes with glibc 2.41 and later, so nvcc is
 * shown a glibc without C23's new functions. glibc reads this header many times: it has no guard. */
#include_next <bits/libc-header-start.h>

#undef __GLIBC_USE_IEC_60559_FUNCS_EXT_C23
#define __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 0
