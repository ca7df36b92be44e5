/* The stopping rule. It sees only the times that all ranks agreed on, so all decide alike. */
#pragma once

#include <stdbool.h>

enum { MAX_SAMPLES = 1000 };

struct sampling {
    double cap_seconds;
    int repetitions; /* if not 0, exactly this many */
    double samples[MAX_SAMPLES];
    int count;
    double spent_seconds; /* the samples and the untimed work between them */
};

bool sampling_is_done(const struct sampling *sampling);
/* The largest index i at which sorted[i] and sorted[count - 1 - i] enclose the true median with a
 * probability of at least 95%; -1 if `count` is below 6. */
int sampling_find_interval_index(int count);
/* Whether the median is known to within 1%, at 95% confidence. */
bool sampling_is_steady(const struct sampling *sampling);
double sampling_median(const struct sampling *sampling);
/* The index of the sample nearest the median. */
int sampling_typical(const struct sampling *sampling);
