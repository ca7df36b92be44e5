// Turns a run that babelstream_read() found into records.
#pragma once

#include "bench/cli/cli.h"

#include <jansson.h>

// What the command line says of the logs; any may be null or 0.
typedef struct {
    char *device, *device_kind, *model, *language, *compiler, *flags, *precision, *threads, *time;
    json_int_t size;
    json_t *labels;
} ImportOptions;

// Returns an array of records, whose ids are hashes of their contents. Fails, naming the option, if
// neither the log nor `options` gives something that a record needs. `path` is the log's.
[[nodiscard]] json_t *imported_create_records(json_t *run, const ImportOptions *options,
                                              const char *path, GError **error);
