/* The name and version of the compiler that is reading this. */
#pragma once

#define QUOTE_DIGITS(digits) #digits
#define VERSION_TEXT(major, minor, patch)                                                          \
    QUOTE_DIGITS(major) "." QUOTE_DIGITS(minor) "." QUOTE_DIGITS(patch)

#if defined(__NVCC__)
#define COMPILER_NAME                                                                              \
    "nvcc " VERSION_TEXT(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__)
#elif defined(__NVCOMPILER)
#define COMPILER_NAME                                                                              \
    "nvc " VERSION_TEXT(__NVCOMPILER_MAJOR__, __NVCOMPILER_MINOR__, __NVCOMPILER_PATCHLEVEL__)
#elif defined(__clang__)
#ifndef CLANG_VENDOR
#define CLANG_VENDOR "clang"
#endif
#define COMPILER_NAME                                                                              \
    CLANG_VENDOR " " VERSION_TEXT(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#define COMPILER_NAME "gcc " VERSION_TEXT(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif

#ifndef MODULE_DIRECTORY
#define MODULE_DIRECTORY NULL
#endif

/* The build passes the flags with which it compiles this worker's kernels. */
#if defined(NVCC_FLAGS)
#undef KERNEL_FLAGS
#ifdef __clang__
#define NVCC_HOST_COMPILER                                                                         \
    "clang++-" VERSION_TEXT(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#define NVCC_HOST_COMPILER "g++-" VERSION_TEXT(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif
#define KERNEL_FLAGS NVCC_FLAGS " -ccbin=" NVCC_HOST_COMPILER
#elif !defined(KERNEL_FLAGS)
#define KERNEL_FLAGS "unknown"
#endif
