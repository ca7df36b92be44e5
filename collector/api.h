/* The API, apart from the transport: a route turns a Request into a Reply. */
#pragma once

#include "collector/access.h"
#include "dataset/store/store.h"

enum { STATUS_LIMIT = 600 };

typedef struct {
    Store *store;
    Tokens tokens;
    _Atomic bool stopping;
    _Atomic uint64_t replies[STATUS_LIMIT], duplicates;
} Api;

typedef struct Route Route;

typedef struct {
    const Route *route;
    char *argument;       /* what the route's "*" stood for */
    GPtrArray *arguments; /* of the query: a key, its value, a key, ... */
    GString *body;
    Upload upload;
} Request;

typedef struct {
    const char *name, *value;
} Header;

/* The content is `text` and then whatever `cursor` yields; or else `file` or `shared_text`. */
typedef struct {
    unsigned status;
    const char *type;
    GString *text;
    const GString *shared_text;
    Cursor *cursor;
    int file;
    Header header;
    size_t line; /* of the request, that an error is about */
} Reply;

typedef enum {
    ROUTE_PLAIN,
    ROUTE_STREAM, /* its reply may hold memory or disk for as long as the client takes */
    ROUTE_UPLOAD, /* its body goes to the store, and it is handled once that is done */
} RouteKind;

struct Route {
    const char *method, *path;
    Access access;
    RouteKind kind;
    bool (*handle)(Api *api, const Request *request, Reply *reply, GError **error);
};

Request request_new(void);
void request_clear(Request *request);
Reply reply_new(void);
void reply_clear(Reply *reply);

/* Finds the route and checks the token, before any body is read. If false, `reply` says why. */
bool api_admit(Api *api, const char *method, const char *path, const char *authorization,
               Request *request, Reply *reply);

/* Gives an upload's body to the store. Answer it after `done` is called. */
void api_submit(Api *api, Request *request, void (*done)(void *data), void *data);

/* May block, unless the request is an upload. */
void api_answer(Api *api, const Request *request, Reply *reply);

G_GNUC_PRINTF(3, 4) void reply_error(Reply *reply, unsigned status, const char *format, ...);

/* An error reply with the status for a dataset error. */
void reply_fail(Reply *reply, const GError *error);

/* Takes over `value`. False if it is NULL. */
bool reply_json(Reply *reply, json_t *value);

/* Ends with a NULL path. */
extern const Route api_routes[];
