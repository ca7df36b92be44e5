/* The one resolver of device names, so that every model calls a device the same thing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IDENTITY_TEXT_BYTES = 256 };

/* Text that is unknown is empty. */
struct identity {
    char name[IDENTITY_TEXT_BYTES];
    char uuid[IDENTITY_TEXT_BYTES];
    char bus_id[IDENTITY_TEXT_BYTES];
    char driver[IDENTITY_TEXT_BYTES];
    bool is_gpu;
    bool reads_system_memory; /* kernels may use memory from malloc */
    uint64_t memory_bytes;
    int multiprocessors;
    int warp_size;
};

struct meter;

/* What a worker was built for. A worker links one definition: cpu.c, nvidia.c or amd.c. */
struct target {
    const char *name;
    /* The devices that the vendor's driver shows this process; if none, `why` (REASON_BYTES). */
    int (*count)(char *why);
    /* `index` counts visible devices as the vendor's own runtime does. */
    void (*identify)(int index, struct identity *identity);
    /* Bytes that can still be allocated on the device. */
    uint64_t (*free_memory)(int index);
    /* For NVIDIA: waits for all that was queued on the device that this thread last used. */
    void (*wait)(void);
    /* For a GPU: see meter.h. */
    void (*open_meter)(const struct identity *gpu, struct meter *meter);
};

extern const struct target worker_target;

#ifdef __cplusplus
}
#endif
