/* The worker's OpenMP threads, for code that is compiled without OpenMP. */
#pragma once

#include <stdbool.h>

typedef void threads_task(int thread, int threads, void *context);

/* Runs the task once on each thread. */
void threads_run(threads_task *task, void *context);
/* Sizes the pool, and returns how many threads the runtime really gives. */
int threads_use(int count);
int threads_in_pool(void);

/* What OMP_NUM_THREADS asks for, or 0. */
int threads_asked_by_user(void);
/* Whether OMP_PROC_BIND or OMP_PLACES has left the pinning to the runtime. */
bool threads_are_placed_by_user(void);
/* Whether it then does pin them, which OMP_PROC_BIND=false forbids. */
bool threads_are_bound_by_runtime(void);
int threads_processors(void);
