#include "collector/server.h"

#include "collector/connections.h"
#include "collector/exchange.h"

enum { EVENT_THREADS = 2, HEADER_BYTES = 32 * 1024 };

struct Server {
    Api *api;
    Exchanges *exchanges;
    struct MHD_Daemon *daemon;
    ConnectionTable connections;
};

/* libmicrohttpd reports the end of a connection before it closes the socket. */
static void track_connection(void *server, struct MHD_Connection *connection, void **state,
                             enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connection_add(
            &((Server *)server)->connections,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connection_remove(*state);
}

Server *server_start(Api *api, const ServerSettings *settings, GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){.api = api, .exchanges = exchanges_new(api)};
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, settings->socket, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, EVENT_THREADS, NULL},
        /* At its own limit libmicrohttpd leaves clients waiting, so that is set out of reach. */
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)2 * MAX_CONNECTIONS * EVENT_THREADS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, settings->idle_seconds, NULL},
        {settings->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)settings->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)settings->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    /* With epoll it can miss a hang-up that arrives with the last data, until the idle time ends.
     */
    unsigned flags =
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (settings->key ? MHD_USE_TLS : 0);
    server->daemon = MHD_start_daemon(
        flags, 0, nullptr, nullptr, exchange_handle, server->exchanges, MHD_OPTION_NOTIFY_COMPLETED,
        exchange_end, server->exchanges, MHD_OPTION_NOTIFY_CONNECTION, track_connection, server,
        MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon)
        return server;
    dataset_fail(error, settings->key ? DATASET_INVALID : DATASET_UNAVAILABLE, "%s",
                 settings->key ? "--tls-cert and --tls-key must be a PEM certificate and its key"
                               : "the HTTP server did not start");
    exchanges_free(server->exchanges);
    g_free(server);
    return NULL;
}

void server_stop(Server *server)
{
    server->api->stopping = true;
    exchanges_drain(server->exchanges);
    MHD_stop_daemon(server->daemon);
    exchanges_free(server->exchanges);
    g_free(server);
}
