// Talks to a collector: verifies TLS, follows no redirect, and retries for a bounded time.
#pragma once

#include "bench/cli/cli.h"
#include "dataset/spool.h"

#include <jansson.h>

typedef struct {
    char *url, *token_file, *ca_file, *retry_for;
    gboolean allow_http;
} ClientOptions;

// Adds --collector, --token-file, --ca-file, --retry-for and --allow-http.
void client_add_options(GOptionContext *context, ClientOptions *options);
void client_options_clear(ClientOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClientOptions, client_options_clear)

typedef struct Client Client;

Client *client_new(const ClientOptions *options, GError **error);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

typedef struct {
    long status;  // 0 if there was no answer
    json_t *json; // null if the body is not JSON
} Reply;

void reply_clear(Reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

// Whether requests are tried again for as long as the user allows, as at first, or only once.
void client_set_patient(Client *client, bool patient);

// POSTs `body` to `path` under /api/v1/. Fails unless the answer is 200:
// with CLI_USAGE if the collector faults the request itself, and otherwise with `unreachable`.
bool client_request(Client *client, const char *path, const GString *body, CliExit unreachable,
                    Reply *reply, GError **error);

// A spool that overflows into the temporary directory.
Spool *client_create_spool(void);

// GETs `path` into `spool`, and returns the stream of spool_open_stream.
FILE *client_download(Client *client, const char *path, Spool *spool, GError **error);

// The objects of a JSON array, such as a view, parsed one at a time. It can outlive its client.
typedef struct ClientRows ClientRows;

ClientRows *client_open_rows(Client *client, const char *path, GError **error);
void client_rows_free(ClientRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClientRows, client_rows_free)

// The caller owns the row. Returns null at the end, and with `error` set if the reply is malformed.
json_t *client_next_row(ClientRows *rows, GError **error);

void client_append_query(GString *path, const char *key, const char *value);
