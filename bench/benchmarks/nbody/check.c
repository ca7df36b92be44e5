/* A full reference would dwarf the run, so a sample of the forces is compared with one. Momentum
 * covers the rest, but a skipped pair conserves it, so pair_check.c then checks every pair. */
#include "bench/benchmarks/nbody/state.h"
#include "bench/harness/ranks.h"
#include "bench/models/host/threads.h"

#if REAL_BITS == 32
typedef double wide;
#define wide_sqrt sqrt
#else
typedef long double wide;
#define wide_sqrt sqrtl
#endif

enum { AXES = 3, FEWEST_SAMPLES = 32, MOST_SAMPLES = 1024, SAMPLED_PAIRS = 1 << 21 };

static const double ROUNDING = REAL_EPSILON / 2;

/* A force's error, as a share of the sum of its terms' sizes.
 * - A term has at most 32 roundings' worth: 5 in r², which counts 1.5 times; 4 in the reciprocal
 *   root, which counts 3 times; 12 in the products and the series.
 * - Each of n additions, in any order, errs by at most one rounding of that sum. The errors are
 *   independent, with a standard deviation under 0.35 sqrt(n) roundings, so 3 sqrt(n) is over 8 of
 *   those. (The worst case, n roundings, would let whole tiles go missing.)
 * - Terms that near the sum's last place round with a bias, of the order of (n roundings)³. */
static double tolerance(const struct nbody *nbody)
{
    double n = (double)nbody->job->size;
    return (32 + 3 * sqrt(n)) * ROUNDING + pow(n * ROUNDING, 3);
}

struct expectation {
    wide value[AXES], size[AXES];
};

static bool agrees(const char *what, int64_t index, struct triple found,
                   const struct expectation *expected, double share)
{
    const real values[AXES] = {found.x, found.y, found.z};
    for (int axis = 0; axis < AXES; axis++) {
        double allowed = share * (double)expected->size[axis];
        if (!(fabs((double)(values[axis] - expected->value[axis])) <= allowed))
            return check_failed("the %s of body %lld has %c = %.17g, not %.17g within %.3g", what,
                                (long long)index, "xyz"[axis], (double)values[axis],
                                (double)expected -> value[axis], allowed);
    }
    return true;
}

static struct expectation reference_force(int64_t index, int64_t bodies)
{
    const struct body own = nbody_input_body(index);
    struct expectation force = {0};
    for (int64_t j = 0; j < bodies; j++) {
        const struct body other = nbody_input_body(j);
        wide apart[AXES] = {(wide)other.x - own.x, (wide)other.y - own.y, (wide)other.z - own.z};
        wide squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] +
                       NBODY_SOFTENING * NBODY_SOFTENING;
        wide scale = (wide)own.mass * other.mass / (squared * wide_sqrt(squared));
        for (int axis = 0; axis < AXES; axis++) {
            force.value[axis] += scale * apart[axis];
            force.size[axis] += fabs((double)(scale * apart[axis]));
        }
    }
    return force;
}

struct inspection {
    const struct nbody *nbody;
    struct triple *forces;
    int64_t samples;
    double sizes[MOST_SAMPLES]; /* of each sample's terms */
};

/* One from each equal stretch of the rank's bodies, and both ends. */
static int64_t sampled_body(const struct inspection *inspection, int64_t sample)
{
    struct span stretch = span_of(inspection->nbody->share.count, sample, inspection->samples);
    if (sample == inspection->samples - 1)
        return stretch.first + stretch.count - 1;
    return stretch.first + (sample ? index_hash(sample, 7) % stretch.count : 0);
}

static void check_samples(int thread, int threads, void *context)
{
    struct inspection *inspection = context;
    const struct nbody *nbody = inspection->nbody;
    for (int64_t sample = thread; sample < inspection->samples; sample += threads) {
        int64_t i = sampled_body(inspection, sample), index = nbody->share.first + i;
        struct expectation force = reference_force(index, nbody->job->size);
        agrees("force", index, inspection->forces[i], &force, tolerance(nbody));
        inspection->sizes[sample] = (double)(force.size[0] + force.size[1] + force.size[2]);
    }
}

/* The forces add up to nothing, within their own errors, whose scale the samples give. */
static void check_momentum(const struct inspection *inspection)
{
    const struct nbody *nbody = inspection->nbody;
    wide sum[AXES] = {0};
    for (const struct triple *force = inspection->forces;
         force < inspection->forces + nbody->share.count; force++) {
        sum[0] += force->x;
        sum[1] += force->y;
        sum[2] += force->z;
    }
    double totals[AXES + 1] = {(double)sum[0], (double)sum[1], (double)sum[2]};
    for (int64_t sample = 0; sample < inspection->samples; sample++)
        totals[AXES] +=
            inspection->sizes[sample] * (double)nbody->share.count / (double)inspection->samples;
    ranks_reduce(totals, AXES + 1, REDUCE_SUM);
    double net = fabs(totals[0]) + fabs(totals[1]) + fabs(totals[2]);
    if (!(net <= tolerance(nbody) * totals[AXES]))
        check_failed("momentum is not conserved: the forces add up to %.3g, and %.3g is allowed",
                     net, tolerance(nbody) * totals[AXES]);
}

/* The step is judged from the forces that it was given. A velocity takes 3 roundings, and a
 * position 2 more. */
static const double STEP_TOLERANCE = 6 * ROUNDING;

static struct expectation advanced(struct triple start, struct expectation rate, wide time)
{
    const real starts[AXES] = {start.x, start.y, start.z};
    for (int axis = 0; axis < AXES; axis++) {
        rate.value[axis] = starts[axis] + time * rate.value[axis];
        rate.size[axis] = fabs((double)starts[axis]) + time * rate.size[axis];
    }
    return rate;
}

static struct expectation new_velocity(const struct inspection *inspection, int64_t i)
{
    const struct nbody *nbody = inspection->nbody;
    int64_t index = nbody->share.first + i;
    return advanced(nbody_input_velocity(index),
                    advanced(inspection->forces[i], (struct expectation){0}, 0),
                    (wide)nbody->step.interval / nbody_input_body(index).mass);
}

static bool read_velocities(const void *values, struct span span, void *context)
{
    const struct inspection *inspection = context;
    for (int64_t i = 0; i < span.count; i++) {
        struct expectation velocity = new_velocity(inspection, span.first + i);
        if (!agrees("velocity", inspection->nbody->share.first + span.first + i,
                    ((const struct triple *)values)[i], &velocity, STEP_TOLERANCE))
            return false;
    }
    return true;
}

static bool read_bodies(const void *values, struct span span, void *context)
{
    const struct inspection *inspection = context;
    for (int64_t i = 0; i < span.count; i++) {
        int64_t index = inspection->nbody->share.first + span.first + i;
        struct body old = nbody_input_body(index), found = ((const struct body *)values)[i];
        struct expectation place =
            advanced((struct triple){old.x, old.y, old.z}, new_velocity(inspection, span.first + i),
                     inspection->nbody->step.interval);
        if (!agrees("position", index, (struct triple){found.x, found.y, found.z}, &place,
                    STEP_TOLERANCE))
            return false;
        if (found.mass != old.mass)
            return check_failed("the mass of body %lld has changed", (long long)index);
    }
    return true;
}

/* Every part runs on every rank, since some are collective; each reports through check_failed(). */
bool nbody_check(void *state, int kernel, const struct launch *launch)
{
    (void)kernel;
    const struct nbody *nbody = state;
    struct job *job = nbody->job;
    const int64_t count = nbody->share.count;
    int64_t samples = least(MOST_SAMPLES, greatest(FEWEST_SAMPLES, SAMPLED_PAIRS / job->size));
    struct inspection inspection = {nbody, nbody->host_forces, .samples = least(count, samples)};

    array_download(job, array_of_reals(nbody->forces), inspection.forces);
    threads_run(check_samples, &inspection);
    check_momentum(&inspection);
    array_inspect(job, (struct array){nbody->new_velocities, sizeof(struct triple), 0, count},
                  read_velocities, &inspection);
    array_inspect(job, (struct array){nbody->new_bodies, sizeof(struct body), 0, count},
                  read_bodies, &inspection);

    nbody_check_pairs(nbody, launch);
    nbody_fill_bodies(nbody);
    job->check_method = CHECK_REPLAY;
    return true;
}
