/* A Gaussian that drifts and spreads on a periodic square, and the particles that ride with it. */
#pragma once

#include "bench/benchmarks/amr/amr.h"
#include "bench/harness/job.h"

enum { AMR_MAX_LEVELS = 5, AMR_MAX_SIDE = 512 };

struct amr_problem {
    int size, side; /* of the finest grid, and of a patch */
    int levels, steps, steps_between_regrids, particles;
    double width;     /* the feature's standard deviation at the start */
    double diffusion; /* in cells² a step */
};

/* Ends in fatal() if the job's parameters do not go together. */
struct amr_problem amr_problem_of(const struct job *job);

double amr_width_at(const struct amr_problem *problem, int step);
/* The exact solution is the background plus the product of two profiles, one for each axis. This
 * is a profile's mean over [low, low + length). */
double amr_profile(const struct amr_problem *problem, int axis, int step, double low,
                   double length);
/* The maximum of a profile at `step`, along the patch that starts at `low`. */
double amr_get_profile_peak(const struct amr_problem *problem, int axis, int step, int low,
                            int coarseness);
struct amr_particle amr_particle_at(const struct amr_problem *problem, int id, int step);

/* Coarseness counts levels up from the finest. A patch is refined if the feature is higher than
 * this anywhere in it. */
double amr_threshold(int coarseness);
/* How many widths from its centre the feature is that high, at the end. */
double amr_reach(const struct amr_problem *problem, int coarseness);
/* How far the feature moves between regrids. */
double amr_travel(const struct amr_problem *problem);
/* More than any of the run's meshes has. */
int amr_most_patches(const struct amr_problem *problem);
