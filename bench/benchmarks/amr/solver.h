/* The solver's state, and what each of its files offers the others.
 *
 * A rank has one side, or two in the symmetric mode. Each side of each rank is an owner, and owns a
 * stretch of the curve. Owners pass ghosts, patches and particles to each other as mail. */
#pragma once

#include "bench/benchmarks/amr/mesh.h"
#include "bench/harness/arrays.h"
#include "bench/harness/ranks.h"

#include <stdio.h>

enum amr_mode { AMR_HOST, AMR_NATIVE, AMR_OFFLOAD, AMR_SYMMETRIC };
enum amr_cost { AMR_CELLS, AMR_PARTICLES, AMR_COSTS };
enum amr_activity {
    AMR_COMPUTE,
    AMR_TRANSFERS,
    AMR_COMMUNICATION,
    AMR_REGRIDDING,
    AMR_WAITING,
    AMR_ACTIVITIES
};

/* Each of a GPU's lanes has a queue, and the mail has another. */
enum { AMR_GPU_LANES = 3, AMR_MAIL_QUEUE = AMR_GPU_LANES, AMR_QUEUES = AMR_GPU_LANES + 1 };

/* A processor and its memory. The buffers grow as needed, and never shrink. */
struct amr_space {
    const struct amr_kernels *kernels;
    struct queue *queues[AMR_QUEUES];
    struct launch launch; /* outside tasks */
    bool is_gpu;
    /* Field 0 holds whole steps, and field 1 the half steps. */
    struct buffer fields[2], particles, patches, slots;
};

/* Mail in one direction, in the order of the owners at its other end. */
struct amr_box {
    struct buffer buffer, staging;
    int64_t *counts, total; /* of items */
    int64_t *next;          /* for each owner, the next item's place */
};

struct amr_side {
    int owner;
    int width; /* how many of its tasks run at once */
    /* If so, it has `width` lanes, in each of which tasks run in order. */
    bool has_lanes;
    char *lane_tokens;
    /* When offloading, the data is at home and the kernels run away. */
    struct amr_space home, *away;
    struct buffer scratch, cursors, spare_particles, packing;

    struct amr_box out, in;
    struct amr_strip *packing_list;
    char sent, received[2]; /* tokens for `depend` */

    int *patch_in;       /* each slot; those that need mail come last */
    int *first_particle; /* of each slot, and of the end */
    int first_bordering, slot_count;
    int particle_count;
    uint32_t
        *places; /* for each patch of the mesh, its particles here, and then their next place */
    struct amr_batch *batches, *bordering, *batches_end;
};

/* The patches of one task. */
struct amr_batch {
    struct amr_side *side;
    int first_slot, slots, lane;
    char written[2]; /* a token for each field */
    /* The tokens of what it reads: its own patches, its neighbours, and perhaps the mail. */
    const char **reads;
    int read_count;
    double seconds[AMR_COSTS]; /* since the last regrid */
};

/* A mesh, and where its patches are. */
struct amr_layout {
    struct amr_mesh mesh;
    int *cuts; /* each owner's first patch, and the end */
    int *owners;
    int32_t *slots;    /* of this rank's patches */
    double *particles; /* in each patch */
};

/* One repetition's account. */
struct amr_totals {
    double seconds[AMR_ACTIVITIES]; /* a thread's, on average */
    double busiest, mean_busy;      /* among the owners, summed over the intervals */
    double cell_steps, device_cell_steps, tasks, migrated;
};

struct amr {
    struct job *job;
    struct amr_problem problem;
    enum amr_mode mode;
    bool balances;
    int threads, side_count, owner_count;
    struct amr_side sides[2];

    struct amr_layout *now, *before;
    double *per_patch; /* scratch */
    void *table;       /* scratch */
    real *one_slot;    /* scratch */
    const char **reads;
    double *per_pair; /* scratch, for each owner and each other */
    size_t mail_item_bytes;
    struct requests requests;

    double (*costs)[AMR_COSTS]; /* each owner's seconds for a step of a patch, and of a particle */
    struct amr_totals totals;
    struct amr_log *logs; /* one for each thread */
};

#define AMR_FOR_SIDES(side, amr)                                                                   \
    for (struct amr_side * (side) = (amr)->sides; (side) < (amr)->sides + (amr)->side_count;       \
         (side)++)

/* The room in amr->table for each patch: its description, or a value for each column. */
static inline size_t amr_table_bytes(const struct amr_problem *problem)
{
    return (size_t)greatest(sizeof(struct amr_patch), problem->side * (int64_t)sizeof(real));
}

/* A side's whole steps, with a slot as an element. */
static inline struct array amr_slots_of(const struct amr *amr, const struct amr_side *side)
{
    return (struct array){&side->home.fields[0], amr_slot_values(amr->problem.side) * sizeof(real),
                          0, side->slot_count};
}

static inline struct array amr_particles_of(const struct amr_side *side)
{
    return (struct array){&side->home.particles, sizeof(struct amr_particle), 0,
                          side->particle_count};
}

/* sides.c */
void amr_sides_create(struct amr *amr);
void amr_sides_shape(struct amr *amr, const struct launch *launch);
/* Null for another rank's. */
struct amr_side *amr_side_of(struct amr *amr, int owner);
/* Loses the contents, if it has to grow. */
void amr_reserve(struct buffer *buffer, size_t bytes);
void amr_swap(struct buffer *one, struct buffer *other);
/* These are complete on return. */
void amr_upload(struct amr_space *space, struct buffer *to, const void *from, size_t bytes);
void amr_download(struct amr_space *space, void *to, const struct buffer *from, size_t bytes);
void amr_run(struct amr *amr, struct amr_space *space, enum amr_kernel kernel,
             struct amr_work work);
/* For a task: puts the kernel on one of the space's queues. */
void amr_enqueue(struct amr *amr, struct amr_space *space, int queue, enum amr_kernel kernel,
                 struct amr_work work);

/* mail.c */
void amr_mail_clear(struct amr *amr, size_t item_bytes);
void amr_mail_expect(struct amr *amr, int from, int to, int64_t items);
void amr_mail_reserve(struct amr *amr);
/* Prepares for strips of `length` values. `wire` calls amr_mail_route() for each strip that passes
 * between patches, in the same order on every rank. It is called more than once. */
void amr_mail_plan(struct amr *amr, int length, void (*wire)(struct amr *));
/* Where owner `to` will find a strip of owner `from`. */
struct amr_strip amr_mail_route(struct amr *amr, int from, int to, struct amr_strip strip);
void amr_mail_pack(struct amr *amr, struct amr_side *side, int field);
void amr_mail_send(struct amr *amr, struct amr_side *side);
/* On the main thread, once every side has sent. It ends with ranks_wait() on amr->requests. */
void amr_mail_carry(struct amr *amr);
void amr_mail_receive(struct amr *amr, struct amr_side *side);
/* Sends, carries and receives. */
void amr_mail_deliver(struct amr *amr);

/* batches.c */
void amr_assign_slots(struct amr *amr);
void amr_make_batches(struct amr *amr);

/* regrid.c */
void amr_layouts_create(struct amr *amr);
/* Puts the solver at step 0. */
void amr_start(struct amr *amr);
/* Each sets amr->per_patch to the feature's height in each patch: from the field (collective), or
 * from the exact solution at `step`. */
void amr_measure_peaks(struct amr *amr);
void amr_predict_peaks(struct amr *amr, int step);
/* Adapts the mesh to the peaks in amr->per_patch, and moves the field and the particles to it. */
void amr_regrid(struct amr *amr);

/* particles.c */
void amr_particles_start(struct amr *amr);
/* Counts those in each patch of the new mesh, and later moves them to its owners. */
void amr_particles_count(struct amr *amr);
void amr_particles_move(struct amr *amr);

/* balance.c */
void amr_balance_measure(struct amr *amr, int steps);
void amr_balance_cut(struct amr *amr);

/* tasks.c. A step has two stages, and stage s reads field s % 2. */
void amr_task_advance(struct amr *amr, struct amr_batch *batch, int stage, int thread);
void amr_task_send(struct amr *amr, struct amr_side *side, int stage, int thread);
void amr_task_receive(struct amr *amr, struct amr_side *side, int stage, int thread);
/* On the main thread: one begins the messages, and the other says whether all have arrived. */
void amr_task_carry(struct amr *amr, int stage);
bool amr_task_poll(struct amr *amr, int stage, bool until_done);

/* host_graph.c, which registers this table as the model "tasks". */
struct amr_graph {
    void (*run)(struct amr *amr, int first_step, int steps);
};

/* timeline.c */
extern const char *const amr_activity_names[AMR_ACTIVITIES];
struct amr_event {
    int thread, stage;
    const struct amr_batch *batch; /* if it has one */
    double began;
};
void amr_logs_create(struct amr *amr);
/* Books the time since the event began, and begins the next. Returns the seconds. */
double amr_log(struct amr *amr, struct amr_event *event, const char *name,
               enum amr_activity activity);
/* Moves the threads' accounts to the totals. What they leave of `seconds` was spent waiting. */
void amr_logs_settle(struct amr *amr, double seconds);
/* The events between these calls are written as JSON that Perfetto opens. */
void amr_trace_begin(struct amr *amr);
void amr_trace_write(struct amr *amr, FILE *file);

/* check.c */
struct amr_findings {
    double error, error_bound, mass_error;
    int patch_count;
};
struct amr_findings amr_check(struct amr *amr);

/* term_check.c */
/* Collective. Replaces the mesh and the field, and reports through check_failed(). */
void amr_check_terms(struct amr *amr, const struct amr_graph *graph);

/* output.c */
/* Collective: what an environment variable holds on rank 0, or null. */
const char *amr_output_path(struct job *job, const char *variable);
/* Collective: each rank in turn adds to the file. */
void amr_output_write(struct amr *amr, const char *path, void (*write)(struct amr *, FILE *));
void amr_output_field(struct amr *amr, FILE *file);
