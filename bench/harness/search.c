#include "bench/harness/search.h"

#include "bench/harness/ranks.h"
#include "bench/harness/repetition.h"

#include <math.h>

enum { MAX_TRIED = 128, PASSES = 2, FEWEST_TRIALS = 3, MOST_TRIALS = 20 };
static const double BUDGET_SECONDS = 4;
/* A GPU that was idle takes tens of milliseconds to raise its clocks. */
static const double WAKING_SECONDS = 0.05;
static const double SHORT_SECONDS = 0.002, LONG_SECONDS = 0.1;
/* A candidate this much slower than the best is not timed again, and one must beat it by MARGIN. */
static const double HOPELESS = 1.25, MARGIN = 1.005;

static const int thread_counts[] = {128, 256, 512, 1024};
static const int teams_per_multiprocessor[] = {0, 1, 2, 4, 8, 16, 32};

struct search {
    struct job *job;
    int kernel;
    struct launch best, tried[MAX_TRIED];
    int tried_count;
    double best_seconds, spent_seconds;
};

struct launch search_start(struct job *job)
{
    /* On a CPU, `threads` has already sized the thread pool. */
    int threads = job->device->identity.is_gpu ? (int)job_integer(job, "threads") : 0;
    return (struct launch){job->queue, job_integer(job, "teams"), threads, 0};
}

int search_most_threads(const struct job *job)
{
    int models = worker_model->most_team_threads[job->variant];
    return (int)least(benchmark_most_threads(job->benchmark), models ? models : MAX_TEAM_THREADS);
}

int search_strategies(const struct job *job)
{
    const char *const *names = job->kernels ? job->kernels->strategies : NULL;
    int count = 1;
    while (job->variant == VARIANT_TUNED && names && names[count])
        count++;
    return count;
}

static bool is_new(struct search *search, struct launch launch)
{
    for (const struct launch *old = search->tried; old < search->tried + search->tried_count; old++)
        if (old->teams == launch.teams && old->threads == launch.threads &&
            old->strategy == launch.strategy)
            return false;
    if (search->tried_count == MAX_TRIED)
        return false;
    search->tried[search->tried_count++] = launch;
    return true;
}

static void consider(struct search *search, struct launch launch)
{
    if (!is_new(search, launch))
        return;
    double fastest = INFINITY, spent = 0;
    for (int trials = 1; trials <= MOST_TRIALS; trials++) {
        struct repetition repetition = repetition_time(search->job, search->kernel, &launch);
        fastest = fmin(fastest, repetition.seconds);
        spent += repetition.spent_seconds;
        /* A first trial can include loading the kernel, or the last candidate's cache state. */
        bool is_settled = fastest > HOPELESS * search->best_seconds || fastest > SHORT_SECONDS;
        if (spent > LONG_SECONDS || (trials > 1 && is_settled) ||
            (trials >= FEWEST_TRIALS && spent > SHORT_SECONDS))
            break;
    }
    search->spent_seconds += spent;
    if (fastest * MARGIN < search->best_seconds) {
        search->best = launch;
        search->best_seconds = fastest;
    }
}

static void consider_if_time(struct search *search, struct launch launch)
{
    if (search->spent_seconds <= BUDGET_SECONDS)
        consider(search, launch);
}

static void vary_shape(struct search *search, struct launch asked)
{
    /* Ranks must try the same shapes. */
    int64_t multiprocessors = (int64_t)ranks_max(search->job->device->identity.multiprocessors);
    struct launch launch = search->best;
    for (size_t i = 0; !asked.teams && i < sizeof teams_per_multiprocessor / sizeof(int); i++) {
        launch.teams = multiprocessors * teams_per_multiprocessor[i];
        consider_if_time(search, launch);
    }
    launch = search->best;
    for (size_t i = 0; !asked.threads && i < sizeof thread_counts / sizeof(int); i++) {
        launch.threads = thread_counts[i];
        if (launch.threads <= search_most_threads(search->job))
            consider_if_time(search, launch);
    }
}

struct launch search_launch(struct job *job, int kernel)
{
    struct launch asked = search_start(job);
    bool has_shape = job->variant == VARIANT_TUNED && job->kernels &&
                     job->device->identity.is_gpu && !worker_model->chooses_shape;
    int strategies = search_strategies(job);
    if (!has_shape && strategies == 1)
        return asked;

    struct search search = {job, kernel, .best = asked, .best_seconds = INFINITY};
    if (has_shape && !asked.threads)
        search.best.threads = DEFAULT_TEAM_THREADS;
    while (has_shape && search.spent_seconds < WAKING_SECONDS)
        search.spent_seconds += repetition_time(job, kernel, &search.best).spent_seconds;
    /* Strategies are few and far apart, so even a slow kernel tries each. */
    for (int pass = 0; pass < PASSES && (!pass || search.spent_seconds <= BUDGET_SECONDS); pass++) {
        struct launch launch = search.best;
        for (launch.strategy = 0; launch.strategy < strategies; launch.strategy++)
            consider(&search, launch);
        if (has_shape)
            vary_shape(&search, asked);
    }
    return search.best;
}
