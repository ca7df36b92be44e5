/* The geometric means that end the compare view. */
#pragma once

#include "dataset/views/group.h"

/* How one build fared in one configuration. */
typedef struct {
    const Series *build, *native; /* with no `native` there is no ratio */
    Interval log_ratio;
    bool paired, mismatched, spanning, unvalidated;
    bool disturbed;    /* too few undisturbed rounds are left for an interval */
    const char *fault; /* keeps the kernel out of the mean, whatever else was measured */
} Outcome;

/* Takes a series of each configuration, whatever its model. */
void geomean_note(View *view, const Series *series);
void geomean_add(View *view, Outcome outcome);
void geomean_rows(View *view);
