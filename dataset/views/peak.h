/* A group's rates of work, and the catalogue's limits on them. What is unknown is NaN. */
#pragma once

#include "dataset/views/engine.h"

/* Of one repetition. `gbs` is the traffic of the device's own memory. */
typedef struct {
    double seconds, gflops, gbs;
    double work; /* in the figure's own terms: GB for GB/s, and items for a time */
} Rates;

/* Of all the devices that a group ran on. */
typedef struct {
    double units; /* cards or sockets */
    double gflops, gbs, tdp_watts, price;
} Limits;

Rates rates_of(const Series *series, double value);
Limits limits_of(Span group);

/* Sets `share_of_peak`, `bound` and `above_peak`. */
void row_peak(json_t *row, Span group);

/* What `above_peak` would say, or NULL. */
const char *excess_over_peak(Span group);
