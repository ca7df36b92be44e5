#include "bench/benchmarks/amr/problem.h"

#include "bench/harness/arrays.h"

#include <math.h>

enum { MAX_SIZE = 1 << 17, MAX_TILES = 4096, MAX_PATCHES = 1 << 22 };
enum { USUAL_STEPS_BETWEEN_REGRIDS = 32, CELLS_FOR_A_PARTICLE = 256, PLACES_IN_A_CELL = 1024 };

static const double START[2] = {0.35, 0.4}, FLOW[2] = {AMR_FLOW_X, AMR_FLOW_Y};

static void require_grid(const struct job *job)
{
    long long side = job_integer(job, "patch"), root = side << (job_integer(job, "levels") - 1);
    if (side % AMR_ROWS_AT_ONCE)
        fatal(OUTCOME_WRONG_REQUEST, "patch must be a multiple of %d", AMR_ROWS_AT_ONCE);
    if (job->size > least(MAX_SIZE, MAX_TILES * side))
        fatal(OUTCOME_WRONG_REQUEST, "with patch=%lld, amr takes a size of at most %lld", side,
              (long long)least(MAX_SIZE, MAX_TILES * side));
    if (job->size % root)
        fatal(OUTCOME_WRONG_REQUEST,
              "the size must be a multiple of %lld, which is patch * 2^(levels - 1)", root);
}

struct amr_problem amr_problem_of(const struct job *job)
{
    require_grid(job);
    struct amr_problem problem = {
        .size = (int)job->size,
        .side = (int)job_integer(job, "patch"),
        .levels = (int)job_integer(job, "levels"),
        .steps = (int)job_integer(job, "steps"),
        .steps_between_regrids = (int)job_integer(job, "regrid"),
        .particles = (int)(json_object_get(job->params, "particles")
                               ? job_integer(job, "particles")
                               : job->size * job->size / CELLS_FOR_A_PARTICLE),
        .width = job_number(job, "width") * (double)job->size,
        .diffusion = AMR_FLOW_Y / job_number(job, "peclet"),
    };
    if (problem.width < 2)
        fatal(OUTCOME_WRONG_REQUEST, "width * size is %g cells, and must be at least 2",
              problem.width);
    int most = (int)(problem.width / 2 / hypot(AMR_FLOW_X, AMR_FLOW_Y));
    if (problem.steps_between_regrids > most)
        fatal(OUTCOME_WRONG_REQUEST,
              "the feature would outrun its fine patches: regrid can be at most %d here", most);
    if (!problem.steps_between_regrids)
        problem.steps_between_regrids = (int)least(most, USUAL_STEPS_BETWEEN_REGRIDS);
    if (amr_most_patches(&problem) > MAX_PATCHES)
        fatal(OUTCOME_WRONG_REQUEST, "the mesh could pass %d patches: use larger ones",
              MAX_PATCHES);
    return problem;
}

double amr_width_at(const struct amr_problem *problem, int step)
{
    return sqrt(problem->width * problem->width + 2 * problem->diffusion * step);
}

double amr_profile(const struct amr_problem *problem, int axis, int step, double low, double length)
{
    const double size = problem->size, spread = M_SQRT2 * amr_width_at(problem, step);
    const double offset =
        remainder(low + length / 2 - START[axis] * size - FLOW[axis] * step, size);
    /* Periodic images that are further off add less than a rounding. */
    const int images = (int)(6 * spread / size + 0.5);
    double sum = 0;
    for (int image = -images; image <= images; image++) {
        double distance = fabs(offset + image * size);
        sum += erfc((distance - length / 2) / spread) - erfc((distance + length / 2) / spread);
    }
    return sum * problem->width * sqrt(M_PI / 2) / length;
}

double amr_get_profile_peak(const struct amr_problem *problem, int axis, int step, int low,
                            int coarseness)
{
    const double half = (problem->side << coarseness) / 2.0, width = amr_width_at(problem, step);
    double offset =
        remainder(low + half - START[axis] * problem->size - FLOW[axis] * step, problem->size);
    return problem->width / width * exp(-pow(fmax(0, fabs(offset) - half) / width, 2) / 2);
}

/* They start in a square, two widths across, that has a corner at the feature's centre. */
static double particle_place(const struct amr_problem *problem, int axis, int id, int step)
{
    double start = START[axis] * problem->size + problem->width * index_hash(id, axis) / 0x1p31;
    return fmod(round(start * PLACES_IN_A_CELL) / PLACES_IN_A_CELL + FLOW[axis] * step,
                problem->size);
}

struct amr_particle amr_particle_at(const struct amr_problem *problem, int id, int step)
{
    return (struct amr_particle){particle_place(problem, 0, id, step),
                                 particle_place(problem, 1, id, step), NAN, -1, id};
}

double amr_threshold(int coarseness)
{
    return ldexp(0.01, -4 * (coarseness - 1));
}

double amr_reach(const struct amr_problem *problem, int coarseness)
{
    double height = pow(problem->width / amr_width_at(problem, problem->steps), 2);
    return sqrt(2 * fmax(0, log(height / amr_threshold(coarseness))));
}

double amr_travel(const struct amr_problem *problem)
{
    return problem->steps_between_regrids * hypot(AMR_FLOW_X, AMR_FLOW_Y);
}

/* A patch's parent is within the threshold's reach, plus a width for the scheme's error, or is one
 * of the two next ones, which keeping neighbours within a level can refine. */
int amr_most_patches(const struct amr_problem *problem)
{
    const double tiles = (double)problem->size / problem->side;
    double total = pow(ldexp(tiles, 1 - problem->levels), 2);
    for (int parent = 1; parent < problem->levels; parent++) {
        double radius = (sqrt(-2 * log(amr_threshold(parent))) + 1) *
                        amr_width_at(problem, problem->steps) / (problem->side << parent);
        total += 3 * pow(fmin(2 * radius + 4, ldexp(tiles, -parent)), 2);
    }
    return (int)ceil(total);
}
