// Records that wait for a collector, and leave in bounded batches.
#pragma once

#include "bench/cli/client.h"

typedef struct {
    Client *client;
    GPtrArray *waiting;
    size_t waiting_bytes;
    size_t stored, duplicates, refused;
} Outbox;

// `client` must outlive it.
Outbox *outbox_new(Client *client);
void outbox_free(Outbox *outbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outbox, outbox_free)

// `text` is one line without its end; `name` and `line` say where it came from.
void outbox_add(Outbox *outbox, const char *text, size_t length, const char *name, size_t line);

bool outbox_has_batch(const Outbox *outbox);

// Sends all that waits. A record that the collector refuses is reported and counted, and the rest
// still go. After a failure, what was not acknowledged still waits.
bool outbox_send(Outbox *outbox, GError **error);
