// What `run` prints: the matrix beforehand, progress, and the comparison afterwards.
#pragma once

#include "bench/cli/agenda.h"
#include "bench/cli/display.h"
#include "bench/cli/measure.h"

bool outcome_print_matrix(const Matrix *matrix, Format format, GError **error);

// Says on standard error which workers run on which devices.
void outcome_say_places(const Matrix *matrix);

// Warns, in one line, if a run on GPUs lacks OpenMP or the native model. `lines` is null before the
// run; afterwards it is the records, and a model without a measured one is lacking too.
void outcome_warn_missing_models(const Agenda *agenda, const GPtrArray *lines);

// A terminal shows each task with the time left; a log gets a line for each round.
void outcome_show_progress(const GArray *tasks, guint index, double start);

// The comparison of the records in `lines`, and, for people, a summary of those that it leaves out.
bool outcome_print_results(const GPtrArray *lines, Format format, GError **error);
