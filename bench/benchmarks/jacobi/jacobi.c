#include "bench/benchmarks/jacobi/reference.h"
#include "bench/benchmarks/jacobi/solver.h"
#include "bench/harness/benchmark.h"
#include "bench/harness/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The most updates that the reference may take: a few seconds. */
static const double REFERENCE_BUDGET = 1e10;

struct jacobi {
    struct solver solver;
    int64_t sweeps; /* of the repetition that was checked */
    double change;
    bool was_replayed;
};

static const struct param params[] = {
    {"sweeps", "Sweeps to make; with a tolerance, the most to make", "32", PARAM_INTEGER, 1, 1e9},
    {"tolerance", "Stop once no point changes by more than this", NULL, PARAM_NUMBER, 1e-300, 1},
    {"fusion", "`unfused` makes tuned take one sweep a pass",
     .choices = (const char *const[]){"unfused", NULL}},
    {0},
};

static int64_t pitch_for(int64_t size)
{
    int64_t pitch = (divide_up(size, JACOBI_MARGIN) + 2) * JACOBI_MARGIN;
    /* Rows a multiple of 1 kB apart would crowd into a few cache sets. */
    return pitch * (int64_t)sizeof(real) % 1024 ? pitch : pitch + JACOBI_MARGIN;
}

static int64_t affordable_sweeps(int64_t size, int64_t sweeps)
{
    int64_t odd = sweeps % TUNED_NORM_EVERY;
    while (reference_count_updates(size, sweeps) > REFERENCE_BUDGET)
        sweeps = sweeps / 2 / TUNED_NORM_EVERY * TUNED_NORM_EVERY + odd;
    return sweeps;
}

static struct footprint plan(const struct job *job)
{
    if (job->size < ranks.count)
        fatal(OUTCOME_WRONG_REQUEST, "jacobi cannot split %lld rows among %d ranks",
              (long long)job->size, ranks.count);
    double rows = (double)ranks_share(job->size).count + 2 * JACOBI_FUSED;
    double row_bytes = ((double)job->size + 4 * JACOBI_MARGIN) * sizeof(real);
    /* No reference is larger than this within the budget. */
    double side = fmin(4000, (double)reference_side(job->size, job_integer(job, "sweeps")) + 2);
    return (struct footprint){3 * rows * row_bytes,
                              3 * side * side * sizeof(real) + 4 * JACOBI_FUSED * row_bytes};
}

/* A run of elements within one row of a rank's buffer, in the whole grid's coordinates. */
struct segment {
    int64_t row, column, count;
};

static struct segment segment_at(const struct solver *solver, int64_t at, int64_t end)
{
    int64_t offset = at % solver->pitch;
    return (struct segment){at / solver->pitch - JACOBI_FUSED + solver->rows.first,
                            offset - JACOBI_MARGIN, least(solver->pitch - offset, end - at)};
}

struct filling {
    const struct solver *solver;
    bool poisons; /* everything inside the boundary, halos too */
};

static void write_segment(const struct filling *filling, struct segment segment, real *values)
{
    int64_t size = filling->solver->job->size;
    bool is_inside = segment.row >= 0 && segment.row < size;
    real period[PERIOD];
    for (int k = 0; k < PERIOD; k++)
        period[k] = starting_value(greatest(-1, segment.row), k - 1);
    int phase = (int)((segment.column + 1 + PERIOD) % PERIOD);
    for (int64_t k = 0; k < segment.count; k += PERIOD - phase, phase = 0)
        memcpy(values + k, period + phase,
               (size_t)least(PERIOD - phase, segment.count - k) * sizeof(real));
    int64_t first = greatest(0, -segment.column), end = least(segment.count, size - segment.column);
    if (filling->poisons && is_inside && first < end)
        memset(values + first, 0xff, (size_t)(end - first) * sizeof(real));
}

static void write_grid(void *values, struct span span, const void *context)
{
    const struct filling *filling = context;
    for (int64_t at = span.first, end = at + span.count; at < end;) {
        struct segment segment = segment_at(filling->solver, at, end);
        write_segment(filling, segment, (real *)values + (at - span.first));
        at += segment.count;
    }
}

static void poison(void *state, int kernel)
{
    (void)kernel;
    struct solver *solver = &((struct jacobi *)state)->solver;
    for (int i = 0; i < 2; i++)
        array_fill(solver->job, array_of_reals(solver->grids[i]), write_grid,
                   &(struct filling){solver, true});
    for (int piece = 0; piece < MAX_PIECES; piece++)
        solver->changes[piece] = NAN;
}

static void *create(struct job *job)
{
    struct jacobi *jacobi = job_allocate(job, sizeof *jacobi);
    struct solver *solver = &jacobi->solver;
    bool fuses = job->variant == VARIANT_TUNED && !job_word(job, "fusion") &&
                 job->size / ranks.count >= JACOBI_FUSED;
    *solver = (struct solver){job, ranks_share(job->size), pitch_for(job->size),
                              fuses ? JACOBI_FUSED : 1};
    solver->tolerance = job_number(job, "tolerance") > 0 ? job_number(job, "tolerance") : -1;

    size_t bytes = (size_t)row_start(solver, solver->rows.count + JACOBI_FUSED) * sizeof(real);
    solver->start = job_buffer(job, job->memory, bytes);
    solver->grids[0] = job_buffer(job, job->memory, bytes);
    solver->grids[1] = job_buffer(job, job->memory, bytes);
    solver->changes = job_buffer(job, MEMORY_PINNED, MAX_PIECES * sizeof(double))->data;
    if (ranks.count > 1) {
        solver->edge_queue = job_queue(job, job->device);
        solver->exchange = exchange_create(
            job, solver->edge_queue, 4 * (size_t)(solver->depth * solver->pitch) * sizeof(real));
    }
    array_fill(job, array_of_reals(solver->start), write_grid, &(struct filling){solver, false});
    poison(jacobi, 0);
    return jacobi;
}

static void run(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    struct solver *solver = &((struct jacobi *)state)->solver;
    jacobi_solve(solver, job_integer(solver->job, "sweeps"), launch);
}

struct inspection {
    const struct solver *solver;
    const struct reference *reference; /* or null, to check only the range */
    const int32_t *columns;            /* each column's index in the reference */
};

static bool read_segment(const struct inspection *inspection, struct segment segment,
                         const real *values)
{
    const struct reference *reference = inspection->reference;
    const real *expected = reference ? reference->values + reference_index(reference, segment.row) *
                                                               (reference->side + 2)
                                     : NULL;
    int64_t end = least(segment.column + segment.count, inspection->solver->job->size);
    for (int64_t column = greatest(0, segment.column); column < end; column++) {
        real value = values[column - segment.column];
        if (expected && value != expected[inspection->columns[column]])
            return check_failed("row %lld, column %lld is %.17g, not %.17g", (long long)segment.row,
                                (long long)column, (double)value,
                                (double)expected[inspection->columns[column]]);
        if (!expected && !(value >= 1 && value <= 2))
            return check_failed("row %lld, column %lld is %g, outside the starting range",
                                (long long)segment.row, (long long)column, (double)value);
    }
    return true;
}

static bool read_grid(const void *values, struct span span, void *context)
{
    const struct inspection *inspection = context;
    for (int64_t at = span.first, end = at + span.count; at < end;) {
        struct segment segment = segment_at(inspection->solver, at, end);
        if (!read_segment(inspection, segment, (const real *)values + (at - span.first)))
            return false;
        at += segment.count;
    }
    return true;
}

static bool inspect_latest(struct inspection inspection)
{
    const struct solver *solver = inspection.solver;
    struct array rows = {solver->latest, sizeof(real), row_start(solver, 0),
                         solver->rows.count * solver->pitch};
    return array_inspect(solver->job, rows, read_grid, &inspection);
}

static bool matches_reference(const struct solver *solver)
{
    int64_t size = solver->job->size;
    struct reference reference = jacobi_reference(size, solver->sweeps);
    int32_t *columns = job_allocate(solver->job, (size_t)size * sizeof *columns);
    for (int64_t column = 0; column < size; column++)
        columns[column] = (int32_t)reference_index(&reference, column);
    bool matches = inspect_latest((struct inspection){solver, &reference, columns});
    free(reference.values);
    return matches && (solver->change == reference.change ||
                       check_failed("the largest change is %.17g, not %.17g", solver->change,
                                    reference.change));
}

static bool check(void *state, int kernel, const struct launch *launch)
{
    struct jacobi *jacobi = state;
    struct solver *solver = &jacobi->solver;
    int64_t limit = job_integer(solver->job, "sweeps");
    jacobi->sweeps = solver->sweeps;
    jacobi->change = solver->change;
    bool right = solver->sweeps == limit || solver->change <= solver->tolerance ||
                 check_failed("it stopped after %lld sweeps", (long long)solver->sweeps);

    int64_t affordable = affordable_sweeps(solver->job->size, solver->sweeps);
    jacobi->was_replayed = affordable < solver->sweeps;
    solver->job->check_method = jacobi->was_replayed ? CHECK_REPLAY : CHECK_EXACT;
    if (jacobi->was_replayed) {
        right &= inspect_latest((struct inspection){solver});
        poison(jacobi, kernel);
        jacobi_solve(solver, affordable, launch);
    }
    return matches_reference(solver) && right;
}

/* Sweeps that a tuned pass fuses share one read and one write of the grid. */
static struct work work(const void *state, int kernel)
{
    (void)kernel;
    const struct jacobi *jacobi = state;
    double size = (double)jacobi->solver.job->size, updates = size * size * (double)jacobi->sweeps;
    int64_t passes = jacobi->sweeps / jacobi->solver.depth + jacobi->sweeps % jacobi->solver.depth;
    return (struct work){updates, 2 * sizeof(real) * size * size * (double)passes, 4 * updates};
}

static void report(void *state, int kernel, json_t *details)
{
    (void)kernel;
    const struct jacobi *jacobi = state;
    const struct solver *solver = &jacobi->solver;
    json_object_update_new(details,
                           json_pack("{sI sf si ss}", "sweeps", (json_int_t)jacobi->sweeps,
                                     "change", jacobi->change, "sweeps_per_pass", solver->depth,
                                     "check", jacobi->was_replayed ? "replay" : "exact"));
    if (solver->tolerance > 0) {
        bool converged = jacobi->change <= solver->tolerance;
        json_object_set_new(details, "converged", json_boolean(converged));
        json_object_set_new(details, "seconds_to_solution",
                            converged ? json_real(sampling_median(solver->job->sampling))
                                      : json_null());
    }
    exchange_report(solver->start, details);
}

static const char *const check_cases[] = {
    "{\"size\": 1, \"max_ranks\": 1, \"params\": {\"sweeps\": 5}}",
    "{\"size\": 7, \"max_ranks\": 7, \"params\": {\"sweeps\": 9}}",
    "{\"size\": 8, \"max_ranks\": 8, \"params\": {\"sweeps\": 99, \"tolerance\": 0.1}}",
    "{\"size\": 33, \"params\": {\"sweeps\": 9, \"memory\": \"managed\"}}",
    "{\"size\": 33, \"params\": {\"sweeps\": 9, \"memory\": \"system\"}}",
    "{\"size\": 64, \"params\": {\"sweeps\": 2, \"fusion\": \"unfused\"}}",
    "{\"size\": 269, \"params\": {\"sweeps\": 5}}",
    NULL,
};

static struct benchmark jacobi_benchmark = {
    .name = "jacobi",
    .version = 1,
    .summary = "Five-point sweeps of a structured grid",
    .size_meaning = "points along a side",
    .default_size = 8192,
    .algorithms = {"sweep, norm each", "sweeps in passes, norm every 16"},
    .kernels = (const struct kernel_info[]){{"jacobi", UNIT_GLUP_S}, {0}},
    .params = params,
    .takes_memory_kind = true,
    .most_team_threads = JACOBI_MOST_THREADS,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .run = run,
    .check = check,
    .work = work,
    .report = report,
};
BENCHMARK_REGISTER(jacobi_benchmark)
