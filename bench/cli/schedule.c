#include "bench/cli/schedule.h"

#include "bench/cli/compose.h"
#include "bench/cli/fields.h"
#include "dataset/series.h"
#include "dataset/view.h"

#include <math.h>
#include <string.h>

// The half-width of a ratio's 95% interval at which rounds are no longer added.
static constexpr double TARGET_MARGIN = 0.02;
// A margin is extrapolated from at least this many rounds, and may be this factor too high.
static constexpr int MIN_PROJECTION_ROUNDS = 10;
static constexpr double PROJECTION_ERROR = 1.25;
// A kernel is no longer repeated once this many times `rounds` were disturbed.
static constexpr int MAX_DISTURBED_FACTOR = 2;

// One kernel of one job.
typedef struct {
    const Job *job;
    GHashTable *locations; // from round number to the device or host that measured it
    GHashTable *due;       // the round numbers in the batch that is being built
    bool has_value;
    struct KernelGroup *group;
} JobKernel;

// One kernel of one configuration. Its jobs are compared, so they share their rounds.
typedef struct KernelGroup {
    guint configuration;
    GPtrArray *members;    // of JobKernel
    GHashTable *disturbed; // round numbers
    GPtrArray *records;    // as JSON text, if the policy needs intervals
    bool finished;
} KernelGroup;

struct Schedule {
    const Matrix *matrix;
    const json_t *run_stamp;
    RoundPolicy policy;
    GPtrArray *groups;
    GHashTable *job_kernels; // from "JOB KERNEL" to JobKernel
    GPtrArray *locations;    // where each job runs in this attempt, by job number
};

typedef enum { ROUND_EMPTY, ROUND_PARTIAL, ROUND_COMPLETE, ROUND_ABANDONED } RoundState;

RoundPolicy round_policy_create(Settings *settings, bool profiled)
{
    if (!profiled && !settings_value(settings, "rounds"))
        return (RoundPolicy){DEFAULT_ROUNDS,
                             (int)settings_whole(settings, "max-rounds", DEFAULT_MAX_ROUNDS), true};
    int rounds = (int)settings_whole(settings, "rounds", 1);
    bool is_trial = profiled || rounds < DEFAULT_ROUNDS; // it gives no verdict
    return (RoundPolicy){rounds, is_trial ? rounds : G_MAXINT, false};
}

static char *build_key(json_int_t job_number, const char *kernel)
{
    return g_strdup_printf("%lld %s", job_number, kernel);
}

static JobKernel *find_job_kernel(const Schedule *schedule, json_int_t job_number,
                                  const char *kernel)
{
    g_autofree char *key = build_key(job_number, kernel);
    return g_hash_table_lookup(schedule->job_kernels, key);
}

static void free_job_kernel(void *data)
{
    JobKernel *member = data;
    g_hash_table_unref(member->locations);
    g_hash_table_unref(member->due);
    g_free(member);
}

static void free_group(void *data)
{
    KernelGroup *group = data;
    g_ptr_array_unref(group->members);
    g_hash_table_unref(group->disturbed);
    g_ptr_array_unref(group->records);
    g_free(group);
}

static KernelGroup *add_group(Schedule *schedule, guint configuration)
{
    KernelGroup *group = g_new(KernelGroup, 1);
    *group =
        (KernelGroup){configuration, g_ptr_array_new_with_free_func(free_job_kernel),
                      g_hash_table_new(nullptr, nullptr), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(schedule->groups, group);
    return group;
}

static void add_configuration(Schedule *schedule, guint configuration)
{
    const GPtrArray *jobs = schedule->matrix->configurations->pdata[configuration];
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = jobs->pdata[i];
        g_autoptr(json_t) stamp = compose_job(schedule->run_stamp, job, 1);
        schedule->locations->pdata[job->number] = g_strdup(record_place(stamp));
        FIELD_FOREACH (kernel, job->request, "kernels") {
            const char *name = json_string_value(kernel);
            if (!g_hash_table_contains(groups, name))
                g_hash_table_insert(groups, (char *)name, add_group(schedule, configuration));
            JobKernel *member = g_new(JobKernel, 1);
            *member = (JobKernel){job, g_hash_table_new(nullptr, nullptr),
                                  g_hash_table_new(nullptr, nullptr),
                                  .group = g_hash_table_lookup(groups, name)};
            g_ptr_array_add(member->group->members, member);
            g_hash_table_insert(schedule->job_kernels, build_key((json_int_t)job->number, name),
                                member);
        }
    }
}

Schedule *schedule_new(const Matrix *matrix, const json_t *run_stamp, RoundPolicy policy)
{
    Schedule *schedule = g_new(Schedule, 1);
    *schedule = (Schedule){matrix,
                           run_stamp,
                           policy,
                           g_ptr_array_new_with_free_func(free_group),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                           g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(schedule->locations, (int)matrix->jobs);
    for (guint configuration = 0; configuration < matrix->configurations->len; configuration++)
        add_configuration(schedule, configuration);
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    g_ptr_array_unref(schedule->groups);
    g_hash_table_unref(schedule->job_kernels);
    g_ptr_array_unref(schedule->locations);
    g_free(schedule);
}

void schedule_add_record(Schedule *schedule, const json_t *record)
{
    JobKernel *member = find_job_kernel(schedule, value_whole(value_at(record, "invocation.job")),
                                        field_text(record, "kernel"));
    if (!member)
        return;
    void *round = GINT_TO_POINTER(value_whole(json_object_get(record, "round")));
    g_hash_table_insert(member->locations, round, (char *)g_intern_string(record_place(record)));
    member->has_value |= value_at(record, "value") != nullptr;
    if (*field_text(record, "disturbed"))
        g_hash_table_add(member->group->disturbed, round);
    if (schedule->policy.until_narrow)
        g_ptr_array_add(member->group->records, field_key(record));
}

// Whether more rounds are worth their time for a row of `compare`. One that cannot reach
// TARGET_MARGIN in `remaining_rounds` continues only while it is too noisy for a verdict.
static bool is_row_wide(const json_t *row, int remaining_rounds)
{
    double margin = json_number_value(json_object_get(row, "margin"));
    double count = json_number_value(json_object_get(row, "n"));
    if (margin <= TARGET_MARGIN || strcmp(field_text(row, "benchmark"), "geomean") == 0)
        return false;
    return count < MIN_PROJECTION_ROUNDS || strcmp(field_text(row, "caveat"), "noisy") == 0 ||
           margin * sqrt(count / (count + remaining_rounds)) <= PROJECTION_ERROR * TARGET_MARGIN;
}

static bool has_wide_interval(const KernelGroup *group, int remaining_rounds)
{
    g_autoptr(View) compare = view_new("compare", nullptr);
    for (guint i = 0; i < group->records->len; i++) {
        g_autoptr(json_t) record = json_loads(group->records->pdata[i], 0, nullptr);
        view_add(compare, record, nullptr);
    }
    g_autoptr(json_t) rows = view_rows(compare);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (is_row_wide(json_array_get(rows, i), remaining_rounds))
            return true;
    return false;
}

// A job that has never given a value takes no part in extra rounds: each could cost its timeout.
static bool is_awaited(const JobKernel *member, int round, bool is_extra)
{
    return (!is_extra || member->has_value) &&
           !g_hash_table_contains(member->locations, GINT_TO_POINTER(round));
}

// A round that was begun on another device cannot be paired on this one, so it is abandoned.
static RoundState get_round_state(const Schedule *schedule, const KernelGroup *group, int round,
                                  bool is_extra)
{
    bool started = false, complete = true, elsewhere = false;
    for (guint i = 0; i < group->members->len; i++) {
        const JobKernel *member = group->members->pdata[i];
        const char *location = g_hash_table_lookup(member->locations, GINT_TO_POINTER(round));
        started |= location != nullptr;
        complete &= !is_awaited(member, round, is_extra);
        elsewhere |=
            location && strcmp(location, schedule->locations->pdata[member->job->number]) != 0;
    }
    if (!started)
        return ROUND_EMPTY;
    return complete ? ROUND_COMPLETE : elsewhere ? ROUND_ABANDONED : ROUND_PARTIAL;
}

// The round counts as measured from here on, so that a job that leaves no record is not repeated.
static void mark_due(const Schedule *schedule, const KernelGroup *group, int round, bool is_extra)
{
    for (guint i = 0; i < group->members->len; i++) {
        JobKernel *member = group->members->pdata[i];
        if (!is_awaited(member, round, is_extra))
            continue;
        g_hash_table_add(member->due, GINT_TO_POINTER(round));
        g_hash_table_insert(member->locations, GINT_TO_POINTER(round),
                            schedule->locations->pdata[member->job->number]);
    }
}

// Marks the rounds that `group` needs, on the assumption that they will be undisturbed. Returns
// the number of the last one, or 0 if it needs none.
static int plan_group(const Schedule *schedule, const KernelGroup *group)
{
    const RoundPolicy *policy = &schedule->policy;
    int undisturbed = 0, disturbed = 0, last_due = 0;
    for (int round = 1;; round++) {
        int total = undisturbed + disturbed;
        bool is_extra = total >= policy->rounds;
        RoundState state = get_round_state(schedule, group, round, is_extra);
        if (state == ROUND_ABANDONED)
            continue;
        if (state == ROUND_EMPTY) {
            if (total >= policy->max_rounds || disturbed >= MAX_DISTURBED_FACTOR * policy->rounds)
                return last_due;
            if (undisturbed >= policy->rounds &&
                (last_due || !policy->until_narrow ||
                 !has_wide_interval(group, policy->max_rounds - total)))
                return last_due;
        }
        if (state != ROUND_COMPLETE) {
            mark_due(schedule, group, round, is_extra);
            last_due = round;
        }
        if (g_hash_table_contains(group->disturbed, GINT_TO_POINTER(round)))
            disturbed++;
        else
            undisturbed++;
    }
}

static void add_round(const Schedule *schedule, GArray *tasks, guint configuration, int round)
{
    const GPtrArray *jobs = schedule->matrix->configurations->pdata[configuration];
    const guint32 seeds[] = {json_integer_value(value_at(schedule->run_stamp, "invocation.seed")),
                             round, configuration};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++)
        g_ptr_array_insert(order, g_rand_int_range(random, 0, (gint32)i + 1), jobs->pdata[i]);
    for (guint i = 0; i < order->len; i++) {
        Task task = {order->pdata[i], round, json_array()};
        FIELD_FOREACH (kernel, task.job->request, "kernels") {
            JobKernel *member =
                find_job_kernel(schedule, (json_int_t)task.job->number, json_string_value(kernel));
            if (g_hash_table_remove(member->due, GINT_TO_POINTER(round)))
                json_array_append(task.kernels, kernel);
        }
        if (json_array_size(task.kernels))
            g_array_append_val(tasks, task);
        else
            json_decref(task.kernels);
    }
}

static void clear_task(void *task)
{
    json_decref(((Task *)task)->kernels);
}

GArray *schedule_take_tasks(Schedule *schedule)
{
    guint configuration_count = schedule->matrix->configurations->len;
    g_autofree int *last_due = g_new0(int, configuration_count);
    int last_round = 0;
    for (guint i = 0; i < schedule->groups->len; i++) {
        KernelGroup *group = schedule->groups->pdata[i];
        int round = group->finished ? 0 : plan_group(schedule, group);
        group->finished = !round;
        last_due[group->configuration] = MAX(last_due[group->configuration], round);
        last_round = MAX(last_round, round);
    }
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    g_array_set_clear_func(tasks, clear_task);
    for (int round = 1; round <= last_round; round++)
        for (guint configuration = 0; configuration < configuration_count; configuration++)
            if (round <= last_due[configuration])
                add_round(schedule, tasks, configuration, round);
    return tasks;
}
