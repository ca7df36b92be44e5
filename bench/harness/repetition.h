/* One timed repetition and its check: the path that runs, searches and self-checks all take. */
#pragma once

#include "bench/harness/benchmark.h"

/* Each is the slowest rank's. */
struct repetition {
    double seconds;
    double spent_seconds; /* with the reset before it */
};

/* The untimed start of repetition_time(). */
void repetition_prepare(struct job *job, int kernel);
struct repetition repetition_time(struct job *job, int kernel, const struct launch *launch);
/* The time of all repetitions so far. */
double repetition_total_seconds(void);

/* Null if the last repetition was right on every rank; otherwise why not. */
const char *repetition_check(struct job *job, int kernel, const struct launch *launch);
