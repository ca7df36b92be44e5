/* Chooses the native build that a group is measured against, and pairs their rounds. */
#pragma once

#include "dataset/views/group.h"

typedef struct {
    Span group;
    GArray *rounds;
    double median;
    const char *above_peak;
} Native;

/* The native builds of one configuration. */
typedef struct {
    GArray *builds; /* of Native: those that have figures */
    GArray *rounds; /* of them all */
    size_t failed, skipped;
} Natives;

typedef struct {
    const Native *native; /* NULL if either side has no figure */
    size_t rounds;        /* those that both share, and in which neither was disturbed */
    size_t disturbed;     /* the other shared rounds, which give the estimate if `rounds` is 0 */
    Interval log_ratio;
    double median, native_median;
} Match;

bool is_native(const Series *series);

/* `groups` holds a Span for each build of a configuration. */
Natives natives_among(const GArray *groups);
void natives_clear(Natives *natives);

/* Pairs a group with its baseline: the fastest of the most similar native builds that share rounds
 * with it or, if none does, of all native builds. */
Match match_baseline(Span group, const Natives *natives);
