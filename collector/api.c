#include "collector/api.h"

#include <string.h>
#include <unistd.h>

#include "dataset/text.h"

Request request_new(void)
{
    return (Request){.arguments = g_ptr_array_new_with_free_func(g_free),
                     .body = g_string_new(NULL)};
}

void request_clear(Request *request)
{
    upload_clear(&request->upload);
    g_free(request->argument);
    g_ptr_array_unref(request->arguments);
    g_string_free(request->body, TRUE);
}

Reply reply_new(void)
{
    return (Reply){
        .status = 200, .type = "application/json", .text = g_string_new(NULL), .file = -1};
}

void reply_clear(Reply *reply)
{
    g_string_free(reply->text, TRUE);
    g_clear_pointer(&reply->cursor, cursor_free);
    if (reply->file >= 0)
        close(reply->file);
}

bool reply_json(Reply *reply, json_t *value)
{
    if (!value)
        return false;
    reply->type = "application/json";
    value_append_json(g_string_truncate(reply->text, 0), value);
    g_string_append_c(reply->text, '\n');
    json_decref(value);
    return true;
}

static void reply_header(Reply *reply, const char *name, const char *value)
{
    reply->header = (Header){name, value};
}

void reply_error(Reply *reply, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_clear_pointer(&reply->cursor, cursor_free);
    reply->status = status;
    json_t *body = json_pack("{ss}", "error", message);
    if (reply->line)
        json_object_set_new(body, "line", json_integer((json_int_t)reply->line));
    reply_json(reply, body);
    if (status == 401)
        reply_header(reply, "WWW-Authenticate", "Bearer");
    else if (status == 503)
        reply_header(reply, "Retry-After", "5");
}

void reply_fail(Reply *reply, const GError *error)
{
    static const unsigned statuses[] = {
        [DATASET_INVALID] = 400,   [DATASET_TOO_LARGE] = 413,   [DATASET_CONFLICT] = 409,
        [DATASET_NOT_FOUND] = 404, [DATASET_UNAVAILABLE] = 503,
    };
    reply_error(reply, statuses[error->code], "%s", error->message);
    if (error->code == DATASET_UNAVAILABLE)
        log_error("offbench-collector", "%s", error->message);
}

/* A "*" stands for one segment of the path. */
static bool path_matches(const char *pattern, const char *path, char **argument)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return g_str_equal(pattern, path);
    size_t start = (size_t)(star - pattern);
    if (strncmp(pattern, path, start) != 0)
        return false;
    size_t length = strcspn(path + start, "/");
    if (!length || !g_str_equal(star + 1, path + start + length))
        return false;
    *argument = g_strndup(path + start, length);
    return true;
}

/* The first path that matches decides; routes with one path are neighbours. */
static bool find_route(const char *method, const char *path, Request *request, Reply *reply)
{
    const Route *first = api_routes;
    while (first->path && !path_matches(first->path, path, &request->argument))
        first++;
    if (!first->path) {
        reply_error(reply, 404, "nothing is at this path; the API is under /api/v1/");
        return false;
    }
    const Route *route = first;
    for (; route->path && g_str_equal(route->path, first->path); route++) {
        if (g_str_equal(route->method, g_str_equal(method, "HEAD") ? "GET" : method)) {
            request->route = route;
            return true;
        }
    }
    const char *allowed = route - first > 1 ? "GET, POST" : first->method;
    reply_error(reply, 405, "this path takes %s", allowed);
    reply_header(reply, "Allow", allowed);
    return false;
}

bool api_admit(Api *api, const char *method, const char *path, const char *authorization,
               Request *request, Reply *reply)
{
    if (!find_route(method, path, request, reply))
        return false;
    Access needed = request->route->access, granted = access_granted(&api->tokens, authorization);
    bool open = needed == ACCESS_READ && api->tokens.public_read;
    if (granted == ACCESS_NONE && granted < needed && !open)
        reply_error(reply, 401, "%s",
                    authorization ? "the token is not this collector's"
                                  : "send a token, as \"Authorization: Bearer TOKEN\"");
    else if (granted < needed && !open)
        reply_error(reply, 403, "this token can only read");
    else if (api->stopping && needed != ACCESS_NONE)
        reply_error(reply, 503, "the collector is stopping");
    return reply->status == 200;
}

void api_submit(Api *api, Request *request, void (*done)(void *data), void *data)
{
    request->upload = (Upload){.done = done, .data = data};
    store_submit(api->store, &request->upload, request->body->str, request->body->len);
}

void api_answer(Api *api, const Request *request, Reply *reply)
{
    g_autoptr(GError) error = NULL;
    if (!request->route->handle(api, request, reply, &error))
        reply_fail(reply, error);
}
