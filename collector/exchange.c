#include "collector/exchange.h"

#include <stdio.h>
#include <string.h>

#include "collector/budget.h"
#include "collector/connections.h"
#include "dataset/text.h"

enum {
    MAX_STREAMS = 16,
    BLOCK_BYTES = 32 * 1024,
    SMALL_BODY = 32 * 1024, /* stays in memory while it arrives, and needs no share of the budget */
    BODY_BUDGET = 2 * BATCH_MAX_BYTES,
    WAIT_SECONDS = 10,
    DRAIN_SECONDS = 20,
};

struct Exchanges {
    Api *api;
    GThreadPool *jobs;
    Budget bodies, streams;
    _Atomic unsigned under_way, suspended;
    _Atomic bool closing;
};

typedef struct Exchange {
    Exchanges *all;
    struct MHD_Connection *connection;
    Request request;
    Reply reply;
    Spool *body; /* while it arrives */
    void (*job)(struct Exchange *exchange);
    size_t declared, received, reserved, sent;
    bool started, streaming, broken;
} Exchange;

static bool refused(const Exchange *exchange)
{
    return exchange->reply.status != MHD_HTTP_OK;
}

/* libmicrohttpd cannot stop while a connection is suspended. */
static bool suspend(Exchange *exchange)
{
    exchange->all->suspended++;
    if (exchange->all->closing) {
        exchange->all->suspended--;
        return false;
    }
    MHD_suspend_connection(exchange->connection);
    return true;
}

static void resume(void *data)
{
    Exchanges *all = ((Exchange *)data)->all;
    MHD_resume_connection(((Exchange *)data)->connection);
    all->suspended--;
}

/* The job must see to it that the connection is resumed. */
static enum MHD_Result defer(Exchange *exchange, void (*job)(Exchange *exchange))
{
    if (!suspend(exchange))
        return MHD_NO;
    exchange->job = job;
    g_thread_pool_push(exchange->all->jobs, exchange, NULL);
    return MHD_YES;
}

static void run_job(void *exchange, G_GNUC_UNUSED void *unused)
{
    ((Exchange *)exchange)->job(exchange);
}

static void read_piece(Exchange *exchange)
{
    Reply *reply = &exchange->reply;
    g_autoptr(GError) error = NULL;
    bool ended;
    exchange->sent = 0;
    exchange->broken =
        !cursor_read(reply->cursor, g_string_truncate(reply->text, 0), &ended, &error);
    if (exchange->broken)
        log_error("offbench-collector", "%s", error->message);
    else if (ended)
        g_clear_pointer(&reply->cursor, cursor_free);
    resume(exchange);
}

static ssize_t read_reply(void *data, G_GNUC_UNUSED uint64_t position, char *buffer, size_t room)
{
    Exchange *exchange = data;
    const Reply *reply = &exchange->reply;
    size_t length = MIN(room, reply->text->len - exchange->sent);
    if (exchange->broken)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!length && !reply->cursor)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!length)
        return defer(exchange, read_piece) == MHD_YES ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
    memcpy(buffer, reply->text->str + exchange->sent, length);
    exchange->sent += length;
    return (ssize_t)length;
}

static struct MHD_Response *response_for(Exchange *exchange)
{
    Reply *reply = &exchange->reply;
    if (reply->cursor)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_reply,
                                                 exchange, NULL);
    if (reply->file < 0) {
        /* The reply lasts until exchange_end, after which nothing more is sent. */
        const GString *content = reply->shared_text ? reply->shared_text : reply->text;
        return MHD_create_response_from_buffer(content->len, content->str, MHD_RESPMEM_PERSISTENT);
    }
    struct MHD_Response *response =
        MHD_create_response_from_fd64((uint64_t)lseek(reply->file, 0, SEEK_END), reply->file);
    if (response)
        reply->file = -1;
    return response;
}

static enum MHD_Result send_reply(Exchange *exchange)
{
    const Reply *reply = &exchange->reply;
    struct MHD_Response *response = response_for(exchange);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", reply->type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (reply->header.name)
        MHD_add_response_header(response, reply->header.name, reply->header.value);
    exchange->all->api->replies[reply->status]++;
    enum MHD_Result queued = MHD_queue_response(exchange->connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}

static void check_length(Exchange *exchange, uint64_t length)
{
    if (refused(exchange) || length <= SMALL_BODY)
        return;
    if (length > BATCH_MAX_BYTES)
        reply_error(&exchange->reply, 413, "a request holds at most %d bytes", BATCH_MAX_BYTES);
    else if (exchange->request.route->kind != ROUTE_UPLOAD)
        reply_error(&exchange->reply, 413, "this request holds at most %d bytes", SMALL_BODY);
}

static enum MHD_Result take_argument(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                     const char *key, size_t key_length, const char *value,
                                     size_t value_length)
{
    Exchange *exchange = data;
    if (!key_length && !value)
        return MHD_YES;
    if (!value || strlen(key) != key_length || strlen(value) != value_length) {
        reply_error(&exchange->reply, 400, "each query parameter must be KEY=VALUE, in text");
        return MHD_NO;
    }
    g_ptr_array_add(exchange->request.arguments, g_strdup(key));
    g_ptr_array_add(exchange->request.arguments, g_strdup(value));
    return MHD_YES;
}

static const char *header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static Connection *get_table_entry(const Exchange *exchange)
{
    return MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
        ->socket_context;
}

static enum MHD_Result begin(Exchange *exchange, const char *method, const char *path)
{
    const char *length = header(exchange, "Content-Length");
    exchange->declared = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    if (api_admit(exchange->all->api, method, path, header(exchange, "Authorization"),
                  &exchange->request, &exchange->reply))
        MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, take_argument,
                                    exchange);
    check_length(exchange, exchange->declared);
    if (!refused(exchange) && exchange->request.route->access != ACCESS_NONE &&
        !connection_pin(get_table_entry(exchange)))
        reply_error(&exchange->reply, 503,
                    "the collector is at its limit of %d concurrent requests",
                    MAX_AUTHORISED_REQUESTS);
    /* Answering now closes the connection, and a client that is still sending may miss the answer.
     * So a refused body is read and dropped, unless it is too long or is waiting to be asked for.
     */
    if (refused(exchange) && (exchange->declared > BATCH_MAX_BYTES || header(exchange, "Expect")))
        return send_reply(exchange);
    return MHD_YES;
}

static void flush_body(Exchange *exchange)
{
    g_autoptr(GError) error = nullptr;
    if (!spool_flush(exchange->body, &error))
        reply_fail(&exchange->reply, error);
    resume(exchange);
}

/* A large body waits on disk until it is complete, so a slow sender holds no share of the budget.
 * A piece that is left in `length` comes again after the connection is resumed. */
static enum MHD_Result receive(Exchange *exchange, const char *piece, size_t *length)
{
    size_t total = exchange->received + *length;
    check_length(exchange, total);
    if (!refused(exchange) && spool_is_over_limit(exchange->body))
        return defer(exchange, flush_body);
    if (!refused(exchange))
        g_string_append_len(exchange->body->buffer, piece, (gssize)*length);
    exchange->received = total;
    *length = 0;
    return total > 2 * (size_t)BATCH_MAX_BYTES ? MHD_NO : MHD_YES;
}

static void submit(Exchange *exchange)
{
    api_submit(exchange->all->api, &exchange->request, resume, exchange);
}

static bool load_body(Exchange *exchange, GError **error)
{
    size_t length = exchange->received;
    if (!budget_take(&exchange->all->bodies, length, WAIT_SECONDS))
        return dataset_fail(error, DATASET_UNAVAILABLE, "the collector is busy with other uploads");
    exchange->reserved = length;
    g_autoptr(FILE) stream = spool_open_stream(exchange->body, error);
    return stream &&
           (fread(g_string_set_size(exchange->request.body, length)->str, 1, length, stream) ==
                length ||
            dataset_fail(error, DATASET_UNAVAILABLE, "the upload's temporary file cannot be read"));
}

static void submit_spooled_body(Exchange *exchange)
{
    g_autoptr(GError) error = nullptr;
    if (load_body(exchange, &error)) {
        submit(exchange);
        return;
    }
    reply_fail(&exchange->reply, error);
    resume(exchange);
}

static void work_out(Exchange *exchange)
{
    bool streams = exchange->request.route->kind == ROUTE_STREAM;
    exchange->streaming = streams && budget_take(&exchange->all->streams, 1, WAIT_SECONDS);
    if (streams && !exchange->streaming)
        reply_error(&exchange->reply, 503, "the collector is busy with other readers");
    else
        api_answer(exchange->all->api, &exchange->request, &exchange->reply);
    resume(exchange);
}

/* Called at the end of the body, and again once the work that this starts is done. */
static enum MHD_Result answer(Exchange *exchange)
{
    if (refused(exchange))
        return send_reply(exchange);
    bool upload = exchange->request.route->kind == ROUTE_UPLOAD;
    if (exchange->started) {
        if (upload)
            api_answer(exchange->all->api, &exchange->request, &exchange->reply);
        return send_reply(exchange);
    }
    exchange->started = true;
    if (exchange->received > SMALL_BODY)
        return defer(exchange, submit_spooled_body);
    g_string_append_len(exchange->request.body, exchange->body->buffer->str,
                        (gssize)exchange->received);
    if (!upload || exchange->received > SMALL_UPLOAD)
        return defer(exchange, upload ? submit : work_out);
    if (!suspend(exchange))
        return MHD_NO;
    submit(exchange);
    return MHD_YES;
}

enum MHD_Result exchange_handle(void *all, struct MHD_Connection *connection, const char *path,
                                const char *method, G_GNUC_UNUSED const char *version,
                                const char *piece, size_t *length, void **state)
{
    if (*state)
        return *length ? receive(*state, piece, length) : answer(*state);
    Exchange *exchange = *state = g_new(Exchange, 1);
    *exchange = (Exchange){all, connection, request_new(), reply_new(),
                           store_create_spool(((Exchanges *)all)->api->store, SMALL_BODY)};
    exchange->all->under_way++;
    return begin(exchange, method, path);
}

void exchange_end(G_GNUC_UNUSED void *all, G_GNUC_UNUSED struct MHD_Connection *connection,
                  void **state, G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    connection_unpin(get_table_entry(exchange));
    spool_free(exchange->body);
    request_clear(&exchange->request);
    reply_clear(&exchange->reply);
    budget_return(&exchange->all->bodies, exchange->reserved);
    budget_return(&exchange->all->streams, exchange->streaming);
    exchange->all->under_way--;
}

Exchanges *exchanges_new(Api *api)
{
    Exchanges *all = g_new(Exchanges, 1);
    *all = (Exchanges){
        .api = api,
        .jobs = g_thread_pool_new(run_job, NULL, -1, FALSE, NULL),
        .bodies.limit = BODY_BUDGET,
        .streams.limit = MAX_STREAMS,
    };
    return all;
}

void exchanges_drain(Exchanges *all)
{
    int64_t deadline = g_get_monotonic_time() + DRAIN_SECONDS * G_TIME_SPAN_SECOND;
    while (all->under_way && g_get_monotonic_time() < deadline)
        g_usleep(G_TIME_SPAN_MILLISECOND);
    all->closing = true;
    while (all->suspended)
        g_usleep(G_TIME_SPAN_MILLISECOND);
}

void exchanges_free(Exchanges *all)
{
    g_thread_pool_free(all->jobs, FALSE, TRUE);
    g_free(all);
}
