/* Reads JSON Lines with CRLF, byte-order marks, blank lines, log prefixes or a truncated line. */
#pragma once

#include <stdio.h>

#include "dataset/record.h"

typedef enum {
    READ_RECORD,
    READ_DAMAGED, /* a bad record; reading can go on */
    READ_OTHER,   /* text that is no record at all, as in a pod's log; reading can go on */
    READ_FAILED,  /* the file cannot be read */
    READ_END,
} ReadResult;

/* Belongs to the reader, until its next call. The record can be kept with json_incref. */
typedef struct {
    json_t *record;
    const char *text; /* as written, without log prefixes and surrounding space */
    size_t length;
    size_t number;
} RecordLine;

typedef struct RecordReader RecordReader;

/* The caller closes `file`. Errors start with "NAME:LINE: ". */
RecordReader *reader_new(FILE *file, const char *name);
void reader_free(RecordReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordReader, reader_free)

/* Sets `error` for READ_DAMAGED, READ_OTHER and READ_FAILED. */
ReadResult reader_next(RecordReader *reader, RecordLine *line, GError **error);

/* Drops a byte-order mark and the space around a line. */
void reader_trim(const char **text, size_t *length);
