/* The meters of all that does a job's timed work. */
#pragma once

#include "bench/harness/job.h"
#include "bench/models/meter.h"

struct meters {
    struct meter *each; /* of those that ranks share, only the first rank keeps one */
    int count;
    bool has_gpu;
    int sockets;            /* over all ranks, where CPU threads do timed work */
    char why[REASON_BYTES]; /* unless empty, why the job's energy cannot be had */
};

/* Collective. */
void meters_open(struct meters *meters, const struct job *job);
void meters_close(struct meters *meters);

/* A zeroed meter, which is valid until the next is added. */
struct meter *meters_add(struct meters *meters);
/* Adds those of each CPU package that this rank's threads run on, and returns how many packages. */
int meters_add_packages(struct meters *meters);

/* Collective: if any rank has a reason, all get the same one. Returns whether none has. */
bool meters_agree(struct meters *meters);

/* Folds the present state of this rank's devices into the lowest clocks and any throttling. */
void meters_watch(const struct meters *meters, struct condition *worst);
/* Whether one of this rank's GPUs has more compute processes than the job has ranks on the node. */
bool meters_detect_other_process(const struct meters *meters);
/* Collective: these set a record's fields from the worst over all ranks. */
void meters_describe_power_limit(struct condition worst, json_t *fields);
void meters_describe(struct condition worst, json_t *fields);
