/* Judges every cell against the exact solution, the total mass, and every particle. It shares no
 * arithmetic with the kernels. */
#include "bench/benchmarks/amr/solver.h"
#include "bench/harness/benchmark.h"

#include <math.h>
#include <stdlib.h>

static const double ROUNDING = DBL_EPSILON / 2;

/* The largest nth derivative of the feature, in any direction, beyond `reach` widths from its
 * centre. At x along that direction it is Hermite's polynomial of x times the Gaussian. */
static double steepest(const struct amr_problem *problem, int order, double reach)
{
    double largest = 0;
    for (int hundredths = 0; hundredths < 1000; hundredths++) {
        double x = hundredths / 100.0, xx = x * x, radius = fmax(x, reach);
        double hermite = order == 2 ? xx - 1 : order == 3 ? x * (xx - 3) : xx * (xx - 6) + 3;
        largest = fmax(largest, fabs(hermite) * exp(-radius * radius / 2));
    }
    return largest / pow(problem->width, order);
}

/* A patch stays coarse only if its cells were below the threshold at the last regrid. */
static double nearest_to_feature(const struct amr_problem *problem, int coarseness)
{
    if (!coarseness)
        return 0;
    double since = amr_travel(problem) + (1 << coarseness);
    return amr_reach(problem, coarseness) - since / problem->width;
}

/* The error obeys the equation itself, with the truncation error as its source, so it grows by no
 * more than that in a step. For cells of width h, in derivatives: h² (cx + cy) / 6 of the third and
 * h² d / 6 of the fourth, and from the mid-point rule c³ / 6 of the third. Interpolating a ghost or
 * a new cell errs by under h² / 2 of the second, as the flow enters a level and as it leaves. The
 * factor 2 is for the higher terms. */
static double error_bound(const struct amr_problem *problem)
{
    const double flow = AMR_FLOW_X + AMR_FLOW_Y, speed = hypot(AMR_FLOW_X, AMR_FLOW_Y);
    double each_step = 0, interpolation = 0;
    for (int coarseness = 0; coarseness < problem->levels; coarseness++) {
        double hh = 1 << 2 * coarseness, reach = nearest_to_feature(problem, coarseness);
        each_step = fmax(each_step, (hh * flow + pow(speed, 3)) * steepest(problem, 3, reach) / 6 +
                                        hh * problem->diffusion * steepest(problem, 4, reach) / 6);
        interpolation += coarseness ? hh * steepest(problem, 2, reach) : 0;
    }
    return 2 * (problem->steps * each_step + interpolation);
}

/* As a share of the mass. In a step, a cell's change is rounded fewer than 6 times at the size of
 * the cell, and a matched ghost's fewer than 10. A regrid rounds it 3 times. The exact means are
 * differences of erfc, each a few roundings of the width, over a small part of the domain. */
static double mass_bound(const struct amr_problem *problem)
{
    return ROUNDING * (19.0 * problem->steps + 8 + problem->width);
}

struct tally {
    double error, area;
    long double mass; /* above the background */
};

struct field_inspection {
    const struct amr *amr;
    const struct amr_side *side;
    struct tally *tallies; /* one for each slot */
};

static struct tally tally_patch(const struct amr_problem *problem, const struct amr_leaf *leaf,
                                const real *cells)
{
    const double cell_area = leaf->span * leaf->span;
    struct amr_exact exact;
    amr_leaf_exact(problem, leaf, problem->steps, &exact);
    struct tally tally = {.area = cell_area * problem->side * problem->side};
    for (int row = 0; row < problem->side; row++, cells += amr_pitch(problem->side))
        for (int column = 0; column < problem->side; column++) {
            double error = fabs(cells[column] - amr_exact_cell(&exact, row, column));
            if (!(error <= tally.error))
                tally.error = isnan(error) ? INFINITY : error;
            tally.mass += cells[column] - AMR_BACKGROUND;
        }
    tally.mass *= cell_area;
    return tally;
}

static bool tally_slots(const void *values, struct span span, void *context)
{
    const struct field_inspection *inspection = context;
    const struct amr *amr = inspection->amr;
    for (int64_t i = 0; i < span.count; i++) {
        const int patch = inspection->side->patch_in[span.first + i];
        inspection->tallies[span.first + i] =
            tally_patch(&amr->problem, &amr->now->mesh.leaves[patch],
                        (const real *)values + amr_first_cell(amr->problem.side, i));
    }
    return true;
}

static struct tally tally_field(struct amr *amr)
{
    struct tally total = {0}, *tallies = calloc(amr->now->mesh.count, sizeof *tallies);
    if (!tallies)
        fatal(OUTCOME_FAILED, "out of memory for the check of the field");
    AMR_FOR_SIDES (side, amr) {
        array_inspect(amr->job, amr_slots_of(amr, side), tally_slots,
                      &(struct field_inspection){amr, side, tallies});
        for (const struct tally *tally = tallies; tally < tallies + side->slot_count; tally++) {
            total.error = tally->error > total.error ? tally->error : total.error;
            total.area += tally->area;
            total.mass += tally->mass;
        }
    }
    free(tallies);
    return total;
}

static void check_field(struct amr *amr, struct amr_findings *findings)
{
    const struct amr_problem *problem = &amr->problem;
    const struct tally tally = tally_field(amr);
    const double domain = (double)problem->size * problem->size;
    const double feature = 2 * M_PI * problem->width * problem->width;
    const double covered = ranks_sum(tally.area), gained = ranks_sum((double)tally.mass) - feature;
    *findings = (struct amr_findings){ranks_max(tally.error), error_bound(problem),
                                      fabs(gained) / (AMR_BACKGROUND * domain + feature),
                                      amr->now->mesh.count};
    if (covered != domain)
        check_failed("the patches cover %.0f of %.0f cells", covered, domain);
    if (!(findings->error <= findings->error_bound))
        check_failed("the field is %.3g from the exact solution, and the bound is %.3g",
                     findings->error, findings->error_bound);
    if (!(findings->mass_error <= mass_bound(problem)))
        check_failed("the mass changed by %.3g of itself, and rounding explains %.3g",
                     findings->mass_error, mass_bound(problem));
}

struct roll_call {
    const struct amr *amr;
    const struct amr_side *side;
    int last_regrid;
    double reading_bounds[AMR_MAX_LEVELS];
    double *seen;
};

/* Whether the mesh, the side's list and the particle agree on where it was at the last regrid. */
static bool is_in_its_patch(const struct roll_call *call, const struct amr_particle *particle,
                            int64_t place)
{
    const struct amr_problem *problem = &call->amr->problem;
    const struct amr_layout *layout = call->amr->now;
    const struct amr_particle then = amr_particle_at(problem, particle->id, call->last_regrid);
    const int tile =
        (int)(then.y / problem->side) * layout->mesh.tiles + (int)(then.x / problem->side);
    const int patch = layout->mesh.map[tile];
    if (patch != particle->patch || layout->owners[patch] != call->side->owner)
        return false;
    const int *first = call->side->first_particle + layout->slots[patch];
    return place >= first[0] && place < first[1];
}

static bool has_true_reading(const struct roll_call *call, const struct amr_particle *particle)
{
    const struct amr_problem *problem = &call->amr->problem;
    const int step = particle->read_at;
    if (step < call->last_regrid || step >= problem->steps)
        return false;
    const struct amr_particle then = amr_particle_at(problem, particle->id, step);
    const double exact = AMR_BACKGROUND + amr_profile(problem, 0, step, then.x - 0.5, 1) *
                                              amr_profile(problem, 1, step, then.y - 0.5, 1);
    const int coarseness = call->amr->now->mesh.leaves[particle->patch].coarseness;
    return fabs(particle->reading - exact) <= call->reading_bounds[coarseness];
}

static bool call_particles(const void *values, struct span span, void *context)
{
    const struct roll_call *call = context;
    const struct amr_problem *problem = &call->amr->problem;
    const struct amr_particle *particle = values;
    for (int64_t place = span.first; place < span.first + span.count; place++, particle++) {
        if (particle->id < 0 || particle->id >= problem->particles)
            return check_failed("there is a particle %d among %d", particle->id,
                                problem->particles);
        call->seen[particle->id] = 1;
        const struct amr_particle exact = amr_particle_at(problem, particle->id, problem->steps);
        if (particle->x != exact.x || particle->y != exact.y)
            return check_failed("particle %d is at (%.12g, %.12g), not (%.12g, %.12g)",
                                particle->id, particle->x, particle->y, exact.x, exact.y);
        if (!is_in_its_patch(call, particle, place))
            return check_failed("particle %d is in the wrong patch", particle->id);
        if (!has_true_reading(call, particle))
            return check_failed("particle %d has a wrong reading, %.12g at step %d", particle->id,
                                particle->reading, particle->read_at);
    }
    return true;
}

static void check_particles(struct amr *amr, double field_bound)
{
    const struct amr_problem *problem = &amr->problem;
    const int between = problem->steps_between_regrids;
    struct roll_call call = {amr, .last_regrid = (problem->steps - 1) / between * between,
                             .seen = calloc(problem->particles + 1, sizeof(double))};
    if (!call.seen)
        fatal(OUTCOME_FAILED, "out of memory for the check of the particles");
    /* At a patch's corner a reading extrapolates, with weights whose sizes sum to 4. Along each
     * axis it errs by under h² / 2 of the second derivative. */
    for (int coarseness = 0; coarseness < problem->levels; coarseness++)
        call.reading_bounds[coarseness] =
            4 * field_bound + (1 << 2 * coarseness) * steepest(problem, 2, 0);

    double held = 0;
    AMR_FOR_SIDES (side, amr) {
        call.side = side;
        held += side->particle_count;
        array_inspect(amr->job, amr_particles_of(side), call_particles, &call);
    }
    held = ranks_sum(held);
    if (held != problem->particles)
        check_failed("%.0f particles are left of %d", held, problem->particles);
    ranks_reduce(call.seen, problem->particles, REDUCE_SUM);
    for (int id = 0; id < problem->particles; id++)
        if (!call.seen[id])
            check_failed("particle %d is lost", id);
    free(call.seen);
}

struct amr_findings amr_check(struct amr *amr)
{
    struct amr_findings findings;
    check_field(amr, &findings);
    check_particles(amr, findings.error_bound);
    return findings;
}
