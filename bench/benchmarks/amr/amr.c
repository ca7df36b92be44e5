/* Advection and diffusion on an adaptive mesh, as a graph of tasks on hosts and devices. */
#include "bench/benchmarks/amr/solver.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/clock.h"
#include "bench/harness/registry.h"
#include "bench/harness/sampling.h"

#include <math.h>
#include <string.h>

enum { MAX_RANKS = 512, MAX_PARTICLES = 1 << 27 };

struct state {
    struct amr amr;
    const struct amr_graph *graph;
    double (*first_costs)[AMR_COSTS]; /* what the balancer knows when a repetition starts */
    bool is_calibrated;
    const char *trace_path, *field_path;
    struct amr_findings findings;
    struct amr_totals history[MAX_SAMPLES];
    int64_t repetitions;
};

static const char *const mode_names[] = {"host", "native", "offload", "symmetric", NULL};

static bool has_mode(int choice)
{
    return choice <= AMR_HOST || worker_model != &host_model;
}

static const struct param params[] = {
    {"mode", "Who owns the patches; by default the model's own device", .choices = mode_names,
     .is_offered = has_mode},
    {"steps", "Time steps", "256", PARAM_INTEGER, 1, 1e6},
    {"levels", "Levels of the mesh, each twice as fine; 1 is uniform", "3", PARAM_INTEGER, 1,
     AMR_MAX_LEVELS},
    {"patch", "Cells along a patch", "64", PARAM_INTEGER, AMR_ROWS_AT_ONCE, AMR_MAX_SIDE},
    {"batch", "Patches in a task, at most", NULL, PARAM_INTEGER, 1, 1e6},
    {"regrid", "Steps between regrids", NULL, PARAM_INTEGER, 1, 1e6},
    {"particles", "Tracer particles; by default size^2 / 256", NULL, PARAM_INTEGER, 0,
     MAX_PARTICLES},
    {"width", "The feature's standard deviation, as a share of the side", "0.03125", PARAM_NUMBER,
     0.001, 0.125},
    {"peclet", "Northward flow over diffusion, in a finest cell", "8", PARAM_NUMBER, 2, 32},
    {"balance", "What the owners get equal shares of", "\"time\"",
     .choices = (const char *const[]){"time", "patches", NULL}},
    {0},
};

static enum amr_mode mode_of(const struct job *job)
{
    int choice = job_choice(job, "mode");
    return choice >= 0                   ? (enum amr_mode)choice
           : worker_model == &host_model ? AMR_HOST
                                         : AMR_NATIVE;
}

/* A rank may come to own twice its share of the patches, and all of the particles, which start
 * close together. Buffers have a quarter to spare. Mail can be as large as one of the two fields,
 * or of the two lists of particles, in each direction. */
static struct footprint plan(const struct job *job)
{
    const struct amr_problem problem = amr_problem_of(job);
    const enum amr_mode mode = mode_of(job);
    const double patches = amr_most_patches(&problem),
                 tiles = pow((double)problem.size / problem.side, 2);
    const double slot_bytes = (double)sizeof(real) * amr_slot_values(problem.side);
    const double copy = 1.25 * (patches * fmin(1, 2.0 / ranks.count) * slot_bytes +
                                problem.particles * (double)sizeof(struct amr_particle));
    const double mail = ranks.count > 1 || mode == AMR_SYMMETRIC ? 2 * copy : 0;
    const double tables = 8 * patches * (double)amr_table_bytes(&problem) + 16 * tiles;
    const double side = 2 * copy + mail + tables;
    return (struct footprint){.device_bytes = mode == AMR_HOST ? 0 : side,
                              .host_bytes = (mode == AMR_NATIVE ? tables : side) + mail +
                                            8.0 * problem.particles};
}

static void *create(struct job *job)
{
    static const struct model tasks = {.name = "tasks"};
    struct state *state = job_allocate(job, sizeof *state);
    struct amr *amr = &state->amr;
    *amr = (struct amr){job, amr_problem_of(job), mode_of(job), job_choice(job, "balance") == 0};
    amr_sides_create(amr);
    amr_layouts_create(amr);
    amr_logs_create(amr);
    amr->costs = job_allocate(job, amr->owner_count * sizeof *amr->costs);
    state->first_costs = job_allocate(job, amr->owner_count * sizeof *amr->costs);
    state->graph = registry_kernels(job->benchmark, &tasks, 0)->table;
    state->trace_path = amr_output_path(job, "OFFBENCH_AMR_TRACE");
    state->field_path = amr_output_path(job, "OFFBENCH_AMR_FIELD");
    return state;
}

/* Whole steps are made anew by reset(). */
static void poison(void *context, int kernel)
{
    (void)kernel;
    struct amr *amr = context;
    AMR_FOR_SIDES (side, amr)
        if (side->home.fields[1].bytes)
            array_poison(amr->job, array_of_reals(&side->home.fields[1]));
}

/* A real run is long enough to forget how it was first divided, and a repetition is not. So the
 * balancer starts from what it last measured, until the samples begin, and from the same after. */
static void reset(void *context, int kernel)
{
    (void)kernel;
    struct state *state = context;
    struct amr *amr = &state->amr;
    if (!state->is_calibrated)
        memcpy(state->first_costs, amr->costs, amr->owner_count * sizeof *amr->costs);
    memcpy(amr->costs, state->first_costs, amr->owner_count * sizeof *amr->costs);
    amr_start(amr);
}

static void calibrate(void *context, int kernel, const struct launch *launch)
{
    (void)launch;
    struct state *state = context;
    reset(state, kernel);
    state->is_calibrated = true;
}

static void solve(struct state *state)
{
    struct amr *amr = &state->amr;
    const int total = amr->problem.steps, between = amr->problem.steps_between_regrids;
    const double began = clock_seconds();
    amr->totals = (struct amr_totals){0};
    for (int step = 0; step < total; step += between) {
        if (step) {
            struct amr_event event = {0, 2 * step, .began = clock_seconds()};
            amr_measure_peaks(amr);
            amr_regrid(amr);
            amr_log(amr, &event, "regrid", AMR_REGRIDDING);
        }
        const int steps = (int)least(between, total - step);
        amr_make_batches(amr);
        state->graph->run(amr, step, steps);
        amr_balance_measure(amr, steps);
    }
    amr_logs_settle(amr, clock_seconds() - began);
}

static void run(void *context, int kernel, const struct launch *launch)
{
    (void)kernel;
    struct state *state = context;
    amr_sides_shape(&state->amr, launch);
    solve(state);
    state->history[state->repetitions++ % MAX_SAMPLES] = state->amr.totals;
}

/* A fault is reported through check_failed(). */
static bool check(void *context, int kernel, const struct launch *launch)
{
    (void)kernel, (void)launch;
    struct state *state = context;
    state->findings = amr_check(&state->amr);
    if (state->field_path)
        amr_output_write(&state->amr, state->field_path, amr_output_field);
    amr_check_terms(&state->amr, state->graph);
    state->amr.job->check_method = CHECK_REPLAY;
    return true;
}

/* A stage takes 13 operations for a cell. The first reads one value and the second two, and each
 * writes one. */
static struct work work(const void *context, int kernel)
{
    (void)kernel;
    const double cell_steps = ((const struct amr *)context)->totals.cell_steps;
    return (struct work){cell_steps, cell_steps * 5 * sizeof(real), cell_steps * 2 * 13};
}

static void report(void *context, int kernel, json_t *details)
{
    struct state *state = context;
    struct amr *amr = &state->amr;
    const struct sampling *sampling = amr->job->sampling;
    const int64_t typical = state->repetitions - sampling->count + sampling_typical(sampling);
    const struct amr_totals *totals = &state->history[typical % MAX_SAMPLES];
    json_t *seconds = json_object();
    for (int activity = 0; activity < AMR_ACTIVITIES; activity++)
        json_object_set_new(seconds, amr_activity_names[activity],
                            json_real(ranks_sum(totals->seconds[activity]) / ranks.count));

    const double tasks = ranks_sum(totals->tasks), migrated = ranks_sum(totals->migrated);
    const double device_share = ranks_sum(totals->device_cell_steps) / totals->cell_steps;
    json_object_update_new(
        details,
        json_pack("{ss sf so sf sf si sI sI sf sf sf}", "mode", mode_names[amr->mode],
                  "time_to_solution", sampling_median(sampling), "seconds", seconds, "imbalance",
                  totals->busiest / totals->mean_busy, "device_share", device_share, "patches",
                  state->findings.patch_count, "tasks", (json_int_t)tasks, "migrated_patches",
                  (json_int_t)migrated, "error", state->findings.error, "error_bound",
                  state->findings.error_bound, "mass_error", state->findings.mass_error));

    /* The timeline is of a further repetition, so that it costs the figure nothing. */
    if (state->trace_path) {
        reset(state, kernel);
        amr_trace_begin(amr);
        solve(state);
        amr_output_write(amr, state->trace_path, amr_trace_write);
    }
}

/* `teams` keeps a case to one launch shape. */
#define SMALL(most_ranks, more)                                                                    \
    "{\"size\": 96, \"max_ranks\": " #most_ranks ", \"params\": {\"patch\": 8, \"width\": 0.05, "  \
    "\"steps\": 9, \"regrid\": 4, \"particles\": 301, \"teams\": 2" more "}}"

static const char *const check_cases[] = {
    ("{\"size\": 24, \"max_ranks\": 2, \"params\": {\"patch\": 12, \"levels\": 2, \"width\": "
     "0.125, "
     "\"steps\": 2, \"regrid\": 1}}"),
    SMALL(512, ""),
    SMALL(2, ", \"mode\": \"offload\", \"batch\": 19"),
    SMALL(3, ", \"mode\": \"symmetric\""),
    NULL,
};

static struct benchmark amr_benchmark = {
    .name = "amr",
    .version = 1,
    .summary = "An adaptive mesh with particles, as a graph of tasks on host and device",
    .size_meaning = "cells along a side, at the finest level",
    .default_size = 8192,
    .algorithms = {"bulk-synchronous", "task-graph"},
    .kernels = (const struct kernel_info[]){{"amr", UNIT_MCELLS_S}, {0}},
    .params = params,
    .max_ranks = MAX_RANKS,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .calibrate = calibrate,
    .poison = poison,
    .reset = reset,
    .run = run,
    .check = check,
    .work = work,
    .report = report,
};
BENCHMARK_REGISTER(amr_benchmark)
