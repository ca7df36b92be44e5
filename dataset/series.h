/* What views and the store's index keep of a record:
 *
 *   its series   the fields that many records share, and that views group by;
 *   its context  where it ran, which only filters ask about;
 *   its point    the numbers.
 *
 * Series and contexts are kept as terms: "key\0value\0", over and over.
 */
#pragma once

#include "dataset/record.h"

/* Raise this with any change to terms, points or the index: a store then rebuilds its index. */
enum { SERIES_LAYOUT = 5 };

/* Rows are sorted in this order. */
typedef enum {
    FIELD_DEVICE,
    FIELD_DEVICE_KIND,
    FIELD_BENCHMARK,
    FIELD_BENCHMARK_VERSION,
    FIELD_KERNEL,
    FIELD_VARIANT,
    FIELD_PRECISION,
    FIELD_SIZE,
    FIELD_PARAMS,
    FIELD_RANKS,
    FIELD_RESOURCES,
    FIELD_MACHINE, /* a hash of the host, if the CPU's name does not identify its model */
    FIELD_UNIT,
    FIELD_BETTER,
    FIELD_MODEL,
    FIELD_BACKEND,
    FIELD_COMPILER_FAMILY,
    FIELD_COMPILER,
    FIELD_FLAGS,
    FIELD_KERNEL_REVISION,
    FIELD_RUNTIME_ENV,
    FIELD_POWER_LIMIT,
    FIELD_LONE_RUN, /* the run, if the compiler is unknown, so that such records never pool */
    FIELD_DRIVER,
    FIELD_SITE,
    FIELD_IMAGE,
    FIELD_RUNTIME,
    FIELD_ALGORITHM,
    FIELD_TECHNIQUES,
    FIELD_FP_POLICY,
    FIELD_VALIDATION, /* "unknown", or unset */
    FIELD_THREADS,
    FIELD_DEVICES,
    FIELD_RANKS_PER_DEVICE,
    FIELD_SOCKETS,
    FIELD_ITEMS,
    FIELD_BYTES,
    FIELD_FLOPS,
    FIELD_ENERGY_METHOD,
    FIELD_ENERGY_REASON,
    FIELD_THROTTLED, /* while it was timed, or in the energy window */
    FIELD_THROTTLED_WHILE_TIMED,
    FIELD_STATUS,
    FIELD_INTERRUPTED,
    FIELD_REASON,
    FIELD_WRAPPER,
    FIELD_SPLIT, /* set by a view: the values of the `split` paths that have no field here */
    FIELD_COUNT,
} Field;

typedef uint64_t FieldSet;
static_assert(FIELD_COUNT < 64);
#define FIELD(name) ((FieldSet)1 << FIELD_##name)
#define FIELDS(first, last) (FIELD(last) * 2 - FIELD(first))

/* Comparing needs the same configuration. Pooling needs the same build too. */
#define CONFIGURATION_FIELDS FIELDS(DEVICE, BETTER)
#define BUILD_FIELDS FIELDS(MODEL, LONE_RUN)
/* What only a running worker knows, so that a failed record may lack it. */
#define RUNNING_FIELDS FIELDS(RESOURCES, BETTER)
/* What a group may span, and then names in `spans`. */
#define SITE_FIELDS FIELDS(DRIVER, IMAGE)

typedef struct {
    Uuid run;
    int64_t time;
    double value;
    uint32_t round : 31;
    uint32_t disturbed : 1;
    uint32_t device; /* a hash of its place */
    float compute, communication, reduction, jit;
    float joules, watts;
} Point;

typedef struct {
    const char
        *field[FIELD_COUNT]; /* NULL if unknown; within a view, equal texts are one pointer */
    GArray *points;
    GPtrArray *split_texts; /* the FIELD_SPLIT of each point, if the view has split paths */
    int64_t id;             /* the store's */
    bool shown;             /* false if it is there only for others to be compared with */
    bool baseline;          /* from view_add_baseline */
} Series;

static inline bool field_in(FieldSet set, Field field)
{
    return set >> field & 1;
}

/* The field's column, and its place in a record or NULL. */
const char *field_name(Field field);
const char *field_path(Field field);
bool field_is_whole(Field field);

typedef enum { SCOPE_SERIES, SCOPE_CONTEXT, SCOPE_RECORD } Scope;

/* Which terms settle whether a record has this text at this path. */
Scope term_scope(const char *path, const char *text);

typedef struct {
    const char *key, *value;
} Term;

/* Steps through terms, from a zeroed Term. */
bool term_next(const char *terms, size_t length, Term *term);

GBytes *series_terms(const json_t *record);
GBytes *context_terms(const json_t *record);

/* A table whose keys are terms, which it owns. */
GHashTable *terms_table_new(void);

Point point_of(const json_t *record);

/* The physical device, or "". A CPU has no identity but its machine's. */
const char *record_place(const json_t *record);

Series *series_new(GBytes *bytes, GStringChunk *texts);
void series_free(Series *series);
int series_order(const Series *a, const Series *b, FieldSet fields);
bool series_is(const Series *series, Field field, const char *text);
double series_number(const Series *series, Field field, double otherwise);

/* 1 if higher values are better, else -1. */
int series_direction(const Series *series);
