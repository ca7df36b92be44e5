/* Bounds the open connections so that slow ones cannot keep others out: past the limit, a new
 * connection evicts the one that has gone longest without an authorised request. */
#pragma once

#include <glib.h>

enum {
    MAX_AUTHORISED_REQUESTS = 256,
    MAX_CONNECTIONS = MAX_AUTHORISED_REQUESTS + 64, /* so that a probe always finds a slot */
};

/* A zeroed one is empty. */
typedef struct {
    GMutex lock;
    GQueue evictable; /* oldest first */
    unsigned pinned_count;
} ConnectionTable;

typedef struct Connection Connection;

/* Evicting shuts `socket` down. Its owner must keep it open until connection_remove. */
Connection *connection_add(ConnectionTable *table, int socket);
void connection_remove(Connection *connection);

/* Protects the connection from eviction during an authorised request. Fails at the limit. */
[[nodiscard]] bool connection_pin(Connection *connection);
void connection_unpin(Connection *connection);
