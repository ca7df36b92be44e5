/* One line of a results file: a record, or the retraction of a run. See docs/records.md. */
#pragma once

#include "dataset/error.h"
#include "dataset/json.h"
#include "dataset/stamp.h"

enum {
    RECORD_SCHEMA = 1,
    RECORD_MAX_BYTES = 256 * 1024,
    RECORD_MAX_DEPTH = 8,
    RECORD_MAX_MEMBERS = 256, /* of one object */
    RECORD_MAX_KEY_BYTES = 256,
    RECORD_MAX_TEXT_BYTES = 8192,
    /* What a collector takes in one request. */
    BATCH_MAX_BYTES = 8 * 1024 * 1024,
    BATCH_MAX_RECORDS = 10000,
};

/* Parses and checks one line. An error names the field. */
json_t *record_parse(const char *text, size_t length, GError **error);
bool record_check(const json_t *record, GError **error);

/* By its byte-order mark. */
bool is_utf16(const char *text, size_t length);

bool record_is_retraction(const json_t *record);

/* Turns what a user typed for a field, such as "2e9" for `size`, into the field's own text.
 * Fails for a field that records do not have, or a value that the field cannot take. */
char *record_field_text(const char *path, const char *typed, GError **error);

/* 1 if higher values are better, -1 if lower ones are, and 0 if the record does not say. */
int record_direction(const json_t *record);

/* Lists the fields that docs/records.md describes: NULL past the last. */
const char *record_field_at(size_t index);
