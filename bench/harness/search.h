/* How a kernel is launched: as asked, and for `tuned` the fastest way that a short search finds. */
#pragma once

#include "bench/harness/benchmark.h"

/* The shape that the parameters ask for, with the first strategy. */
struct launch search_start(struct job *job);
/* The largest team that the benchmark and the model take on a GPU. */
int search_most_threads(const struct job *job);
int search_strategies(const struct job *job);
struct launch search_launch(struct job *job, int kernel);
