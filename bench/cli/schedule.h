// Decides which rounds each kernel needs, and orders them: round by round, with the jobs of a
// configuration adjacent and in seeded random order.
//
// The decisions depend only on the run's records, so a resumed run continues as it would have.
#pragma once

#include "bench/cli/measure.h"

typedef struct {
    int rounds;        // undisturbed rounds that every kernel gets
    int max_rounds;    // including disturbed and added ones
    bool until_narrow; // add rounds while a ratio's interval is wide
} RoundPolicy;

// Reads `rounds` and `max-rounds`. A `profiled` run has one round by default, and repeats none.
RoundPolicy round_policy_create(Settings *settings, bool profiled);

typedef struct Schedule Schedule;

// `run_stamp` gives the seed and the host.
Schedule *schedule_new(const Matrix *matrix, const json_t *run_stamp, RoundPolicy policy);
void schedule_free(Schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

// Adds a record of this run, from this attempt or an earlier one.
void schedule_add_record(Schedule *schedule, const json_t *record);

// Returns the array of Task that the records so far call for; it is empty when the run is complete.
// No task is returned twice. Add the tasks' records before the next call.
GArray *schedule_take_tasks(Schedule *schedule);
