/* Detects one lost pair at any size, by running the timed kernels on inputs that make every term an
 * integer. Bodies are on distinct points of an integer lattice, and masses are +1 or -1 at random.
 * The softening is so large that every squared distance rounds to its square, so the force on body
 * i, times softening³, is the sum of m_i m_j (x_j - x_i), which has a closed form.
 *
 * With an exact reciprocal root, the sum is exact in any order. An approximate one scales every
 * term by the same 1 + e, where e is a few roundings. The random signs keep partial sums within a
 * small multiple of side * sqrt(N), under 2^17 in f32, so the error stays of the order of 2^17 e.
 */
#include "bench/benchmarks/nbody/state.h"

enum { AXIS_COUNT = 3 };

/* If the bodies outnumber the points of a lattice of MAX_SIDE, each pass takes three more digits of
 * a body's index as its coordinates, so any two bodies are apart in at least one pass. */
static constexpr int64_t MAX_SIDE = REAL_BITS == 32 ? 64 : 2048;
static constexpr double SOFTENING = REAL_BITS == 32 ? 0x1p20 : 0x1p40;

/* A pair's term is at least 1 along some axis, and a kernel may add it as two halves. */
static constexpr double TOLERANCE = 0.25;

struct lattice {
    int64_t first_body; /* of this rank */
    int64_t side;
    int64_t index_divisor; /* removes the digits that earlier passes used */
    double total_mass, moments[AXIS_COUNT];
};

static int64_t choose_side(int64_t body_count)
{
    const int pass_count = body_count <= MAX_SIDE * MAX_SIDE * MAX_SIDE ? 1 : 2;
    int64_t side = 2;
    while (pow((double)side, AXIS_COUNT * pass_count) < (double)body_count)
        side++;
    return side;
}

static struct body get_body(const struct lattice *lattice, int64_t index)
{
    const uint32_t point = (uint32_t)(index / lattice->index_divisor);
    const uint32_t side = (uint32_t)lattice->side;
    const uint32_t x = point % side, y = point / side % side, z = point / side / side % side;
    return (struct body){(real)x, (real)y, (real)z, index_hash(index, 8) & 1 ? 1 : -1};
}

static void sum_moments(struct lattice *lattice, int64_t body_count)
{
    for (int64_t index = 0; index < body_count; index++) {
        const struct body body = get_body(lattice, index);
        lattice->total_mass += body.mass;
        lattice->moments[0] += body.mass * body.x;
        lattice->moments[1] += body.mass * body.y;
        lattice->moments[2] += body.mass * body.z;
    }
}

static void write_bodies(void *values, struct span span, const void *context)
{
    const struct lattice *lattice = context;
    for (int64_t i = 0; i < span.count; i++)
        ((struct body *)values)[i] = get_body(lattice, lattice->first_body + span.first + i);
}

static bool check_forces(const void *values, struct span span, void *context)
{
    const struct lattice *lattice = context;
    for (int64_t i = 0; i < span.count; i++) {
        const int64_t index = lattice->first_body + span.first + i;
        const struct body body = get_body(lattice, index);
        const struct triple force = ((const struct triple *)values)[i];
        const double position[] = {body.x, body.y, body.z};
        const double components[] = {force.x, force.y, force.z};
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            const double actual = components[axis] * (SOFTENING * SOFTENING * SOFTENING);
            const double expected =
                body.mass * (lattice->moments[axis] - position[axis] * lattice->total_mass);
            if (!(fabs(actual - expected) < TOLERANCE))
                return check_failed("the lattice force of body %lld has %c = %.10g, not %.10g: a "
                                    "pair is lost, repeated or wrong",
                                    (long long)index, "xyz"[axis], actual, expected);
        }
    }
    return true;
}

void nbody_check_pairs(const struct nbody *nbody, const struct launch *launch)
{
    struct job *job = nbody->job;
    const struct array bodies = {nbody->bodies, sizeof(struct body), 0, nbody->share.count};
    const struct array forces = {nbody->forces, sizeof(struct triple), 0, nbody->share.count};
    const int64_t side = choose_side(job->size);
    for (int64_t divisor = 1; divisor < job->size; divisor *= side * side * side) {
        struct lattice lattice = {nbody->share.first, side, divisor};
        sum_moments(&lattice, job->size);
        array_fill(job, bodies, write_bodies, &lattice);
        array_poison(job, forces);
        nbody_spread[job->variant].find_forces(nbody, (real)SOFTENING, launch);
        array_inspect(job, forces, check_forces, &lattice);
    }
}
