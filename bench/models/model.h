/* What a programming model's runtime provides. Operations do not return on failure: see fatal.h. */
#pragma once

#include "bench/models/identity.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum memory_kind {
    MEMORY_EXPLICIT, /* on the device, reached by copies */
    MEMORY_MANAGED,  /* from the runtime, migrating on demand */
    MEMORY_SYSTEM,   /* pageable, from the operating system */
    MEMORY_PINNED,   /* on the host, page-locked */
    MEMORY_KINDS
};

enum variant { VARIANT_PLAIN, VARIANT_TUNED, VARIANTS };

enum { MOST_DEVICES = 128 };

struct device {
    const struct model *model;
    int index;
    struct identity identity;
};

struct buffer {
    void *data; /* as kernels address it; aligned to BUFFER_ALIGNMENT */
    size_t bytes;
    enum memory_kind kind;
    const struct device *device;
    void *native; /* the runtime's own */
};

enum { BUFFER_ALIGNMENT = 64 };

/* Work on one queue runs in order, and may not have begun until the queue is waited for. */
struct queue {
    const struct device *device;
    void *native;
};

struct copy {
    const struct buffer *to;
    size_t to_offset;
    const struct buffer *from;
    size_t from_offset;
    size_t bytes;
};

/* Seconds spent so far on building kernels: into an empty cache, and again from that cache. */
struct jit_seconds {
    double cold, cached;
};

struct model {
    const char *name;
    const char *backend;  /* null where it is the target's name */
    const char *compiler; /* name and version */
    const char *flags;
    unsigned kernel_memory; /* a bit for each memory_kind that this build's kernels are run on */
    bool uses_host_memory;  /* its buffers need no copies, nor staging for MPI */
    bool chooses_shape;     /* its kernels ignore a launch's teams and threads */
    bool pins_memory;       /* MEMORY_PINNED is really page-locked */
    bool overlaps_host;     /* the host can compute while one of its kernels runs */
    bool is_serial;         /* runs on one CPU thread */
    bool emulated;          /* checks kernels, and makes no record */
    /* Optional: the largest team that is sure to run as asked, where a runtime would shrink one. */
    int most_team_threads[VARIANTS];
    /* Null if the kernels are linked into the worker. See bench/harness/modules.h. */
    const char *module_directory;
    /* Its runtime opens every visible device, so the worker first hides those that it will not use.
     */
    bool opens_visible_devices;

    /* The devices that the model can use; if none, `why` (REASON_BYTES). */
    int (*count_devices)(char *why);
    /* Optional: starts the runtime, once, before any module is loaded. `describe` never calls it.
     */
    void (*start)(int device_count);
    /* Optional: starts the runtime on the device, and proves that kernels really run there. */
    void (*open)(const struct device *device);
    /* Optional: the runtime library's name and version. */
    const char *(*runtime)(void);

    /* Sets `data` from the other fields. System memory is not the model's to allocate. */
    void (*allocate)(struct buffer *buffer);
    void (*release)(struct buffer *buffer);

    /* Optional for a model whose every operation is complete on return. */
    void (*create_queue)(struct queue *queue);
    void (*destroy_queue)(struct queue *queue);
    void (*wait)(struct queue *queue);
    bool (*is_busy)(struct queue *queue); /* never blocks */

    void (*copy)(struct queue *queue, const struct copy *copy);

    /* Optional: a named range for the vendor's profiler; a null name ends it. */
    void (*mark_range)(const char *name);
    /* For a model that compiles its kernels when they first run. */
    const struct jit_seconds *jit;
};

/* The model under test. Every worker also holds the host model, for work that CPU and GPU share. */
extern const struct model *const worker_model;
extern const struct model host_model;

#ifdef __cplusplus
}
#endif
