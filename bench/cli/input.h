// Reads result files and logs, reporting damaged lines and passing over text that is no record.
#pragma once

#include "bench/cli/cli.h"
#include "dataset/reader.h"

typedef bool (*InputTaker)(const char *name, const RecordLine *line, void *data, GError **error);

typedef struct {
    size_t records, damaged;
} InputCounts;

// "-" is standard input. Adds to `counts`. Fails if the file cannot be read, or if `take` fails.
bool input_read(const char *path, InputTaker take, void *data, InputCounts *counts, GError **error);

// Closes `file`.
bool input_read_stream(FILE *file, const char *name, InputTaker take, void *data, GError **error);

// Reads each in turn. Also fails if there is no record in any of them.
bool input_read_all(char **paths, InputTaker take, void *data, InputCounts *counts, GError **error);

// Takers whose data is a View.
bool input_add_to_view(const char *name, const RecordLine *line, void *view, GError **error);
bool input_add_baseline(const char *name, const RecordLine *line, void *view, GError **error);
