/* One step of a cube of bodies. The step writes to arrays of its own, so every repetition is alike.
 */
#include "bench/benchmarks/nbody/state.h"
#include "bench/harness/exchange.h"
#include "bench/harness/ranks.h"

/* Beyond this, one term of an f32 sum is lost in the rounding of the rest. f64 has MPI's limit. */
static const int64_t MAX_SIZE = REAL_BITS == 32 ? 1 << 22 : INT32_MAX;

/* Of one evaluation, with a root, a division or a reciprocal root as one. */
static const double PLAIN_FLOPS = 20, PAIR_FLOPS = 26;

static void write_bodies(void *values, struct span span, const void *context)
{
    int64_t first = ((const struct nbody *)context)->share.first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        ((struct body *)values)[i] = nbody_input_body(first + i);
}

void nbody_fill_bodies(const struct nbody *nbody)
{
    array_fill(nbody->job,
               (struct array){nbody->bodies, sizeof(struct body), 0, nbody->share.count},
               write_bodies, nbody);
}

static void write_velocities(void *values, struct span span, const void *context)
{
    int64_t first = ((const struct nbody *)context)->share.first + span.first;
    for (int64_t i = 0; i < span.count; i++)
        ((struct triple *)values)[i] = nbody_input_velocity(first + i);
}

static const double BYTES_PER_BODY = 2 * sizeof(struct body) + 3 * sizeof(struct triple);

static struct footprint plan(const struct job *job)
{
    if (job->size > MAX_SIZE)
        fatal(OUTCOME_WRONG_REQUEST, "nbody takes at most %lld bodies in %s", (long long)MAX_SIZE,
              REAL_NAME);
    if (job->size < ranks.count)
        fatal(OUTCOME_WRONG_REQUEST, "%d ranks cannot share %lld bodies: each needs at least one",
              ranks.count, (long long)job->size);
    double own = (double)ranks_share(job->size).count;
    struct footprint need = nbody_spread[job->variant].plan(job);
    need.device_bytes += own * BYTES_PER_BODY;
    need.host_bytes += own * sizeof(struct triple); /* the check's copy of the forces */
    return need;
}

static void *create(struct job *job)
{
    struct nbody *nbody = job_allocate(job, sizeof *nbody);
    nbody->job = job;
    nbody->share = ranks_share(job->size);
    int64_t count = nbody->share.count;
    nbody->bodies = job_buffer(job, job->memory, (size_t)count * sizeof(struct body));
    nbody->new_bodies = job_buffer(job, job->memory, nbody->bodies->bytes);
    nbody->forces = job_buffer(job, job->memory, (size_t)count * sizeof(struct triple));
    nbody->velocities = job_buffer(job, job->memory, nbody->forces->bytes);
    nbody->new_velocities = job_buffer(job, job->memory, nbody->forces->bytes);
    nbody_fill_bodies(nbody);
    array_fill(job, (struct array){nbody->velocities, sizeof(struct triple), 0, count},
               write_velocities, nbody);
    nbody->step = (struct nbody_step){
        .set = {nbody->bodies->data, nbody->forces->data, count},
        .velocities = nbody->velocities->data,
        .new_bodies = nbody->new_bodies->data,
        .new_velocities = nbody->new_velocities->data,
        .interval = (real)(0.01 / sqrt((double)job->size)), /* the cube falls in within 3/sqrt(N) */
    };
    nbody->host_forces = job_allocate(job, nbody->forces->bytes);
    nbody->spread = nbody_spread[job->variant].create(job);
    return nbody;
}

static void poison(void *state, int kernel)
{
    (void)kernel;
    const struct nbody *nbody = state;
    array_poison(nbody->job, array_of_reals(nbody->forces));
    array_poison(nbody->job, array_of_reals(nbody->new_bodies));
    array_poison(nbody->job, array_of_reals(nbody->new_velocities));
    nbody_spread[nbody->job->variant].poison(nbody);
}

static void run(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    const struct nbody *nbody = state;
    const struct nbody_kernels *model = nbody->job->kernels->table;
    nbody_spread[nbody->job->variant].find_forces(nbody, NBODY_SOFTENING, launch);
    model->step(&nbody->step, launch);
}

static struct work work(const void *state, int kernel)
{
    (void)kernel;
    const struct job *job = ((const struct nbody *)state)->job;
    double n = (double)job->size;
    double flops =
        job->variant == VARIANT_PLAIN ? n * n * PLAIN_FLOPS : n * (n - 1) / 2 * PAIR_FLOPS;
    return (struct work){.items = n * n, .bytes = n * BYTES_PER_BODY, .flops = flops};
}

static void report(void *state, int kernel, json_t *details)
{
    (void)kernel;
    exchange_report(((const struct nbody *)state)->bodies, details);
}

static const struct kernel_info kernels[] = {{"nbody", UNIT_GINTERACTIONS_S}, {0}};

static const char *const check_cases[] = {
    "{\"size\": 1, \"max_ranks\": 1}",
    "{\"size\": 3, \"max_ranks\": 3}",
    "{\"size\": 7, \"max_ranks\": 7}",
    "{\"size\": 64, \"max_ranks\": 64}",
    "{\"size\": 541}",
    NULL,
};

static struct benchmark nbody_benchmark = {
    .name = "nbody",
    .version = 1,
    .summary = "Gravity between all pairs, and a leapfrog step",
    .size_meaning = "bodies",
    .default_size = 32768,
    .algorithms = {"all-pairs", "each-pair-once"},
    .kernels = kernels,
    .most_team_threads = NBODY_TEAM_THREADS,
    .check_cases = check_cases,
    .plan = plan,
    .create = create,
    .poison = poison,
    .run = run,
    .check = nbody_check,
    .work = work,
    .report = report,
};
BENCHMARK_REGISTER(nbody_benchmark)
