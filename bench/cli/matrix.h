// Expands settings into the jobs of one round.
#pragma once

#include "bench/cli/placement.h"

// Of one round. Five rounds of this many take most of a day.
enum { MATRIX_MOST_JOBS = 10000 };

// One start of one worker.
typedef struct {
    size_t number; // within the matrix, from 0
    Placement placement;
    json_t *request; // as in docs/workers.md
    double timeout;
    json_t *env_overrides; // variables to set for the worker; an empty value unsets one
    json_t *runtime_env;   // as recorded
} Job;

// Each configuration is a GPtrArray of the jobs that do the same work on the same device.
typedef struct {
    GPtrArray *configurations;
    GHashTable *by_key;
    size_t jobs, tried;
} Matrix;

Matrix *matrix_new(void);
void matrix_free(Matrix *matrix);

// Adds every combination that a worker admits, and marks the values that it used. A job that is
// there already is not repeated. `added` says whether any was admitted.
bool matrix_add(Matrix *matrix, const GPtrArray *workers, const char *benchmark, Settings *settings,
                bool *added, GError **error);

// "stream tuned f64 size=1024 memory=explicit"
char *job_describe(const Job *job);
