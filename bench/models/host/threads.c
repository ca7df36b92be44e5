#include "bench/models/host/threads.h"

#include <omp.h>
#include <stdlib.h>

/* A login script on a rank's node can export an empty OMP_NUM_THREADS after offbench has removed
 * it. LLVM's runtime would abort when it first reads the variable. */
__attribute__((constructor(101))) static void unset_empty_thread_count(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    if (setting && !*setting)
        unsetenv("OMP_NUM_THREADS");
}

void threads_run(threads_task *task, void *context)
{
#pragma omp parallel
    task(omp_get_thread_num(), omp_get_num_threads(), context);
}

int threads_use(int count)
{
    omp_set_dynamic(0);
    omp_set_num_threads(count);
#pragma omp parallel
#pragma omp single
    count = omp_get_num_threads();
    return count;
}

int threads_in_pool(void)
{
    return omp_get_max_threads();
}

int threads_asked_by_user(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    long count = setting ? strtol(setting, NULL, 10) : 0;
    return count > 0 ? (int)count : 0;
}

bool threads_are_placed_by_user(void)
{
    return threads_are_bound_by_runtime() || getenv("OMP_PROC_BIND");
}

bool threads_are_bound_by_runtime(void)
{
    return omp_get_proc_bind() != omp_proc_bind_false;
}

int threads_processors(void)
{
    return omp_get_num_procs();
}
