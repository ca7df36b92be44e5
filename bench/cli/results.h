// Where a run's records go: the results file, the log and the collector.
#pragma once

#include "bench/cli/outbox.h"
#include "bench/cli/sink.h"
#include "dataset/reader.h"

#define RESULTS_DEFAULT_FILE "results.jsonl"

typedef struct {
    Sink *sink;
    Outbox *outbox; // or null
    bool print;
    GPtrArray *lines; // every record of the run
    size_t measured, failed, skipped;
    size_t disturbed;  // in this attempt
    bool unclean_exit; // a worker went wrong when it had no kernel left to fail
    GError *unsaved;   // once the file has failed; records are printed from then on

    double next_delivery, lost_seconds;
} Results;

// `client` is null if there is no collector.
Results *results_open(const char *path, bool print, Client *client, GError **error);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

// `text` is a record, as one line without its end.
void results_add(Results *results, const char *text, const char *status);

// Counts a record that an earlier attempt saved, and sends it again, which is harmless. An
// interrupted record does not count as a failure, since its kernel is measured again.
void results_adopt(Results *results, const RecordLine *line);

// Whether `record` is a failure through a kill or a full disk.
bool results_is_interrupted(const json_t *record);

// Does what would disturb a worker: waits for the disk, and tries the collector briefly.
void results_settle(Results *results);

// Tries the collector for the last time. Returns whether it has everything.
bool results_deliver(Results *results);
