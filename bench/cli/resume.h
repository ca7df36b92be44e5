// Finds a run in a results file, so that it can be finished.
//
// Each record's `invocation` holds the `arguments` that chose the work, the `seed`, a digest of the
// `matrix`, and the number of its `job` in that matrix.
#pragma once

#include "bench/cli/agenda.h"

json_t *resume_invocation(const Order *order, const Agenda *agenda, const char *wrapper);

// The file's runs, each with its `run` and `invocation`, in the order of their last
// records. Retracted ones are left out, and a file that does not exist has none.
json_t *resume_read(const char *path, GError **error);

// The last of them with the same matrix as `invocation`, or, if that is null, the last of all.
json_t *resume_find(json_t *runs, const json_t *invocation);

// Fails if `agenda`, whose `order` came from the file at `path`, would start an external program or
// set a variable that could load code.
bool resume_validate_agenda(const Order *order, const Agenda *agenda, const char *path,
                            GError **error);

// Fills an order that names no benchmark or suite from one of them. Its own settings stay on top.
bool resume_order(Order *order, const json_t *run, GError **error);
