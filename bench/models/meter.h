/* One energy counter, with the state of the device behind it. */
#pragma once

#include "bench/harness/fatal.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* What is unknown is NaN. */
struct condition {
    double clock_mhz, memory_clock_mhz, power_limit;
    double throttled; /* 1 if power or heat holds the clocks down */
    /* 1 if heat or a hardware fault does. The power cap is a loaded GPU's normal state. */
    double slowed;
};

#define CONDITION_UNKNOWN ((struct condition){NAN, NAN, NAN, NAN, NAN})

enum { METER_TEXT_BYTES = 256 };

struct meter {
    char name[METER_TEXT_BYTES]; /* the same in every process on a machine */
    const char *method;
    char why[REASON_BYTES]; /* unless empty, why it cannot give the job's energy */

    bool (*read_count)(const struct meter *meter, uint64_t *count);
    double joules_per_count;
    uint64_t wraps_at; /* 0 for 2^64 */
    /* Optional. */
    struct condition (*read_condition)(const struct meter *meter);
    /* Optional: the compute processes on the GPU, this job's included; 0 if unknown. */
    int (*count_processes)(const struct meter *meter);

    int cores; /* of a CPU package, in the first of its meters */
    union {
        void *handle;
        uint32_t index;
        char folder[METER_TEXT_BYTES];
    };
};

/* Each finds a GPU's meter by its bus id, which no list of visible devices changes. */
struct identity;
void nvidia_open_meter(const struct identity *gpu, struct meter *meter);
void amd_open_meter(const struct identity *gpu, struct meter *meter);
