#include "collector/connections.h"

#include <sys/socket.h>

struct Connection {
    ConnectionTable *table;
    int socket;
    enum { EVICTABLE, PINNED, EVICTED } state;
    GList link; /* in `table->evictable` */
};

/* The table's lock must be held. */
static void set_state(Connection *connection, typeof(connection->state) state)
{
    ConnectionTable *table = connection->table;
    if (connection->state == EVICTABLE)
        g_queue_unlink(&table->evictable, &connection->link);
    table->pinned_count -= connection->state == PINNED;
    connection->state = state;
    table->pinned_count += state == PINNED;
    if (state == EVICTABLE)
        g_queue_push_tail_link(&table->evictable, &connection->link);
}

Connection *connection_add(ConnectionTable *table, int socket)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){table, socket, EVICTED, {.data = connection}};
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    if (table->evictable.length + table->pinned_count >= MAX_CONNECTIONS) {
        Connection *oldest = g_queue_peek_head(&table->evictable);
        set_state(oldest, EVICTED);
        shutdown(oldest->socket, SHUT_RDWR);
    }
    set_state(connection, EVICTABLE);
    return connection;
}

void connection_remove(Connection *connection)
{
    g_mutex_lock(&connection->table->lock);
    set_state(connection, EVICTED);
    g_mutex_unlock(&connection->table->lock);
    g_free(connection);
}

bool connection_pin(Connection *connection)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connection->table->lock);
    if (connection->state == EVICTABLE && connection->table->pinned_count < MAX_AUTHORISED_REQUESTS)
        set_state(connection, PINNED);
    return connection->state == PINNED;
}

void connection_unpin(Connection *connection)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connection->table->lock);
    if (connection->state == PINNED)
        set_state(connection, EVICTABLE);
}
