#include "bench/harness/repetition.h"

#include "bench/harness/clock.h"
#include "bench/harness/ranks.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static char failure[REASON_BYTES];
static atomic_bool has_failure;
static double total_seconds;

void repetition_prepare(struct job *job, int kernel)
{
    if (job->benchmark->reset)
        job->benchmark->reset(job->state, kernel);
    job_wait(job);
    memset(job->phase_seconds, 0, sizeof job->phase_seconds);
    job->phase = PHASE_COMPUTE;
    ranks_barrier();
}

struct repetition repetition_time(struct job *job, int kernel, const struct launch *launch)
{
    double began = clock_seconds();
    repetition_prepare(job, kernel);

    double start = job->phase_began = clock_seconds();
    job->benchmark->run(job->state, kernel, launch);
    job_wait(job);
    double stop = clock_seconds();

    job->phase_seconds[job->phase] += stop - job->phase_began;
    double times[] = {stop - start, stop - began};
    ranks_reduce(times, 2, REDUCE_MAX);
    total_seconds += times[0];
    return (struct repetition){times[0], times[1]};
}

double repetition_total_seconds(void)
{
    return total_seconds;
}

bool check_failed(const char *format, ...)
{
    if (!atomic_exchange(&has_failure, true)) {
        int used = ranks.count > 1
                       ? snprintf(failure, sizeof failure, "check failed on rank %d: ", ranks.rank)
                       : snprintf(failure, sizeof failure, "check failed: ");
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(failure + used, sizeof failure - (size_t)used, format, arguments);
        va_end(arguments);
    }
    return false;
}

const char *repetition_check(struct job *job, int kernel, const struct launch *launch)
{
    has_failure = false;
    if (!job->benchmark->check(job->state, kernel, launch))
        check_failed("the output is wrong");
    int failed_rank = (int)ranks_max(has_failure ? ranks.rank : -1);
    if (failed_rank < 0)
        return NULL;
    ranks_broadcast(failure, sizeof failure, failed_rank);
    return failure;
}
