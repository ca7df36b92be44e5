/* A request's lines, checked and made ready to store, so that the one writer has little to do. */
#pragma once

#include "dataset/series.h"

typedef struct {
    Uuid id;
    uint64_t digest;
    const char *text;
    size_t length, number;
    bool retraction, duplicate;
    GBytes *series, *context; /* terms */
    Point point;
} Line;

void line_describe(Line *line, const json_t *record);
void line_clear(Line *line);

/* Parses the line again, so compare `digest` first. */
uint64_t line_get_identity_digest(const Line *line);

typedef struct Batch {
    GArray *lines;
    char *joined; /* the text of a record that came on several lines */
} Batch;

/* The batch points into `text`. On an error `number` is the line at fault, or 0. */
Batch *batch_parse(const char *text, size_t length, size_t *number, GError **error);
void batch_free(Batch *batch);

bool line_conflict(const Line *line, GError **error);
