#include "bench/cli/client.h"

#include "bench/cli/build.h"
#include "bench/cli/fields.h"
#include "bench/cli/number.h"
#include "bench/cli/stop.h"
#include "bench/cli/transfer_watchdog.h"
#include "dataset/reader.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>

#define DEFAULT_PATIENCE 30
#define FIRST_PAUSE 0.2
#define LONGEST_PAUSE 4.0

enum {
    MOST_PATIENCE = 24 * 3600,
    MIN_TIMEOUT_SECONDS = 3,
    CONNECT_SECONDS = 10,
    LONGEST_TOKEN = 4096,
    MAX_REPLY_BYTES = 1 << 30,
    MAX_SPOOL_BYTES_IN_MEMORY = 8 << 20,
};

struct Client {
    CURL *curl;
    struct curl_slist *headers;
    char *url;
    char problem[CURL_ERROR_SIZE];
    double patience, not_before; // the second is from Retry-After
    bool patient;
    int stops;            // as they stood when the request began; another ends it
    curl_socket_t socket; // the last one opened

    // Of the attempt in progress.
    Spool *download;
    size_t downloaded_bytes;
    TransferWatchdog watchdog;
    bool stalled;
    GError *write_error;
};

struct ClientRows {
    Spool *spool;
    FILE *stream;
    char *url;
    size_t row_count;
};

void client_add_options(GOptionContext *context, ClientOptions *options)
{
    const GOptionEntry entries[] = {
        {"collector", 0, 0, G_OPTION_ARG_FILENAME, &options->url, "A collector's address", "URL"},
        {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->token_file,
         "Its token (from OFFBENCH_TOKEN)", "FILE"},
        {"ca-file", 0, 0, G_OPTION_ARG_FILENAME, &options->ca_file,
         "Certificates to trust (the system's)", "FILE"},
        {"retry-for", 0, 0, G_OPTION_ARG_FILENAME, &options->retry_for,
         "Seconds to keep trying it (" G_STRINGIFY(DEFAULT_PATIENCE) ")", "S"},
        {"allow-http", 0, 0, G_OPTION_ARG_NONE, &options->allow_http,
         "Allow clear text to another machine (OFFBENCH_ALLOW_HTTP=1)", nullptr},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

void client_options_clear(ClientOptions *options)
{
    g_free(options->url);
    g_free(options->token_file);
    g_free(options->ca_file);
    g_free(options->retry_for);
}

// The collector prints an unspecified address when it listens on all, and that means this machine.
static bool is_loopback(const char *host)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    if (inet_pton(AF_INET, host, &ipv4) == 1)
        return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ||
               ipv4.s_addr == INADDR_ANY;
    if (inet_pton(AF_INET6, host, &ipv6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&ipv6) || IN6_IS_ADDR_UNSPECIFIED(&ipv6);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

// Whether this is a pod, and `host` names a Service. The chart has the same pattern.
static bool is_cluster_service(const char *host)
{
    const char *api_server = g_getenv("KUBERNETES_SERVICE_HOST");
    return api_server && *api_server &&
           g_regex_match_simple("^[a-z][a-z0-9-]*(\\.[a-z0-9-]+\\.svc(\\.cluster\\.local)?)?$",
                                host, G_REGEX_CASELESS, 0);
}

static bool set_url(Client *client, const ClientOptions *options, GError **error)
{
    const char *url = options->url;
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(uri)) ||
        !g_uri_get_host(uri) || !*g_uri_get_host(uri) || g_uri_get_userinfo(uri) ||
        g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return cli_fail(
            error, CLI_USAGE,
            "--collector: expected http://HOST:PORT or https://HOST, with no user or query");
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    client->url = g_strndup(url, length);
    const char *host = g_uri_get_host(uri);
    bool local = is_loopback(host) || is_cluster_service(host);
    if (!local && g_str_equal(g_uri_get_scheme(uri), "http") && !options->allow_http &&
        g_strcmp0(g_getenv("OFFBENCH_ALLOW_HTTP"), "1") != 0)
        return cli_fail(
            error, CLI_USAGE,
            "--collector: http:// would send the token and the records to %s in clear text; use "
            "https://, or accept that with --allow-http or OFFBENCH_ALLOW_HTTP=1",
            host);
    // Clusters set http_proxy, and libcurl would send even a local address there.
    if (local)
        curl_easy_setopt(client->curl, CURLOPT_PROXY, "");
    return true;
}

static bool set_token(Client *client, const char *path, GError **error)
{
    g_autofree char *contents = NULL;
    if (path && !g_file_get_contents(path, &contents, NULL, error))
        return false;
    const char *text = path ? contents : g_getenv("OFFBENCH_TOKEN");
    size_t length = text ? strlen(text) : 0;
    if (text)
        reader_trim(&text, &length);
    bool valid = length <= LONGEST_TOKEN && (length || !path);
    for (size_t i = 0; i < length; i++)
        valid &= !g_ascii_iscntrl(text[i]);
    if (!valid)
        return cli_fail(error, CLI_USAGE, "%s: a token is one line of at most %d bytes",
                        path ? path : "OFFBENCH_TOKEN", LONGEST_TOKEN);
    if (length) {
        g_autofree char *header = g_strdup_printf("Authorization: Bearer %.*s", (int)length, text);
        client->headers = curl_slist_append(client->headers, header);
    }
    return true;
}

static size_t receive(const char *data, [[maybe_unused]] size_t one, size_t length, void *context)
{
    Client *client = context;
    g_autoptr(GError) error = nullptr;
    g_string_append_len(client->download->buffer, data, (gssize)length);
    client->downloaded_bytes += length;
    if (client->downloaded_bytes > MAX_REPLY_BYTES)
        cli_fail(&error, CLI_USAGE, "the answer is larger than 1 GiB; narrow it with filters");
    else if (spool_flush_if_over_limit(client->download, &error))
        return length;
    client->write_error = g_steal_pointer(&error);
    return 0;
}

static int remember_socket(void *client, curl_socket_t socket,
                           [[maybe_unused]] curlsocktype purpose)
{
    ((Client *)client)->socket = socket;
    return CURL_SOCKOPT_OK;
}

// Returns nonzero to abort the transfer.
static int check_progress(void *context, [[maybe_unused]] curl_off_t download_size,
                          curl_off_t downloaded, [[maybe_unused]] curl_off_t upload_size,
                          curl_off_t uploaded)
{
    Client *client = context;
    int unacknowledged = 0;
    if (uploaded)
        ioctl(client->socket, SIOCOUTQ, &unacknowledged);
    client->stalled = transfer_is_stalled(&client->watchdog, cli_now(),
                                          MAX(uploaded - unacknowledged, 0), downloaded);
    return client->stalled || stop_count() != client->stops;
}

// libcurl's defaults verify the certificate and its name, and follow no redirect.
static void configure(Client *client, const char *ca_file)
{
    CURL *curl = client->curl;
    g_autofree char *agent = g_strconcat("offbench/", build_version, NULL);
    client->headers = curl_slist_append(client->headers, "Content-Type: application/x-ndjson");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, agent);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, client);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, remember_socket);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, client);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); // do not wait for a name server that is silent
#endif
    if (ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL); // or the system's would be trusted as well
    }
}

Client *client_new(const ClientOptions *options, GError **error)
{
    g_autoptr(Client) client = g_new0(Client, 1);
    client->patient = true;
    client->patience = DEFAULT_PATIENCE;
    client->curl = curl_easy_init();
    if (!client->curl)
        cli_fail(error, CLI_UNAVAILABLE, "libcurl cannot start");
    else if (options->retry_for && (!number_parse_real(options->retry_for, &client->patience) ||
                                    client->patience < 0 || client->patience > MOST_PATIENCE))
        cli_fail(error, CLI_USAGE, "--retry-for: '%s' is not a number of seconds from 0 to %d",
                 options->retry_for, MOST_PATIENCE);
    else if (options->ca_file && !g_file_test(options->ca_file, G_FILE_TEST_IS_REGULAR))
        cli_fail(error, CLI_USAGE, "--ca-file: %s is not a file", options->ca_file);
    else if (set_url(client, options, error) && set_token(client, options->token_file, error))
        configure(client, options->ca_file);
    return *error ? NULL : g_steal_pointer(&client);
}

void client_free(Client *client)
{
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_free(client->url);
    g_free(client);
}

void client_set_patient(Client *client, bool patient)
{
    client->patient = patient;
}

void reply_clear(Reply *reply)
{
    json_decref(reply->json);
    *reply = (Reply){0};
}

static bool may_pass(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK:
        return status == 408 || status == 429 || (status >= 500 && status != 501);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL: // what answered is not HTTP
    case CURLE_WRITE_ERROR:
    case CURLE_ABORTED_BY_CALLBACK:
        return false;
    default:
        return true;
    }
}

// Returns whether another attempt could succeed.
static bool try_once(Client *client, double stall_timeout, Reply *reply)
{
    reply_clear(reply);
    spool_truncate(client->download);
    client->downloaded_bytes = 0;
    client->stalled = false;
    client->watchdog =
        (TransferWatchdog){cli_now(), MAX(stall_timeout, MIN_TIMEOUT_SECONDS), cli_now()};
    // A caller that is not patient holds a GPU, and cannot wait for a slow link either.
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT,
                     client->patient ? 0L : (long)MIN_TIMEOUT_SECONDS);
    CURLcode code = curl_easy_perform(client->curl);
    g_autoptr(GError) write_error = g_steal_pointer(&client->write_error);
    if (code == CURLE_OK) {
        curl_off_t wait = 0;
        curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &reply->status);
        curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &wait);
        client->not_before = wait > 0 ? cli_now() + (double)wait : 0;
    } else if (client->stalled) {
        g_snprintf(client->problem, sizeof client->problem,
                   "timed out with no data moving for %.0f s",
                   cli_now() - client->watchdog.progress_time);
        return true;
    } else if (write_error) {
        g_strlcpy(client->problem, write_error->message, sizeof client->problem);
    } else if (!*client->problem) {
        g_strlcpy(client->problem, curl_easy_strerror(code), sizeof client->problem);
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        g_strlcat(client->problem, "; --ca-file names the certificates to trust",
                  sizeof client->problem);
    return may_pass(code, reply->status);
}

static bool pause_until(const Client *client, double time)
{
    while (cli_now() < time && stop_count() == client->stops)
        g_usleep(G_USEC_PER_SEC / 50);
    return stop_count() == client->stops;
}

static bool explain(Client *client, const Reply *reply, CliExit unreachable, GError **error)
{
    long status = reply->status;
    if (!status)
        return cli_fail(error, unreachable, "%s: %s", client->url, client->problem);
    char *target = NULL;
    curl_easy_getinfo(client->curl, CURLINFO_REDIRECT_URL, &target);
    if (target)
        return cli_fail(error, unreachable, "%s: redirects to %s, where the token is not sent",
                        client->url, target);
    g_autofree char *said = cli_last_line(field_text(reply->json, "error"));
    bool faulted = status == 413 || (*said && (status == 400 || status == 404 || status == 409));
    return cli_fail(error, faulted ? CLI_USAGE : unreachable, "%s: HTTP %ld%s%s%s", client->url,
                    status, *said ? ": " : "", said,
                    status == 401 ? "; set OFFBENCH_TOKEN or --token-file" : "");
}

// Leaves the reply's body in `download`. Parses it as well, unless it is that of a successful GET.
static bool perform_request(Client *client, const char *path, const GString *body, Spool *download,
                            CliExit unreachable, Reply *reply, GError **error)
{
    client->download = download;
    g_autofree char *url = g_strconcat(client->url, "/api/v1/", path, NULL);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    if (body) {
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->len);
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body->str);
    }
    client->stops = stop_count();
    g_strlcpy(client->problem, "it asked for a longer pause", sizeof client->problem);
    double next = MAX(cli_now(), client->not_before);
    double end = cli_now() + (client->patient ? client->patience : 0);
    // A connection to a pod that has gone stays silent, where a new one would be answered. A view,
    // though, can take long.
    double stall_timeout = body ? client->patience / 3 : client->patience;
    double pause = FIRST_PAUSE;
    while (next <= end && pause_until(client, next) &&
           try_once(client, MIN(end - cli_now(), stall_timeout), reply)) {
        // Time in which data moved does not count against --retry-for.
        if (client->patient)
            end += client->watchdog.progress_time - client->watchdog.start_time;
        // Jitter keeps the Jobs of a cluster from coming back together.
        next = MAX(cli_now() + pause * g_random_double_range(0.5, 1), client->not_before);
        pause = MIN(2 * pause, LONGEST_PAUSE);
        if (next <= end && !reply->status)
            cli_say_once("%s does not answer; trying for up to %g s (--retry-for)", client->url,
                         client->patience);
    }
    if (reply->status && (body || reply->status != 200))
        reply->json = json_loadb(download->buffer->str, download->buffer->len, 0, nullptr);
    return reply->status == 200 || explain(client, reply, unreachable, error);
}

Spool *client_create_spool(void)
{
    return spool_new(g_get_tmp_dir(), MAX_SPOOL_BYTES_IN_MEMORY);
}

bool client_request(Client *client, const char *path, const GString *body, CliExit unreachable,
                    Reply *reply, GError **error)
{
    g_autoptr(Spool) download = client_create_spool();
    return perform_request(client, path, body, download, unreachable, reply, error);
}

FILE *client_download(Client *client, const char *path, Spool *spool, GError **error)
{
    g_auto(Reply) reply = {0};
    return perform_request(client, path, nullptr, spool, CLI_UNAVAILABLE, &reply, error)
               ? spool_open_stream(spool, error)
               : nullptr;
}

static int read_nonspace(FILE *stream)
{
    int character = getc(stream);
    while (g_ascii_isspace(character))
        character = getc(stream);
    return character;
}

static void fail_as_not_a_view(const ClientRows *rows, GError **error)
{
    cli_fail(error, CLI_UNAVAILABLE, "%s: the answer is not a collector's view", rows->url);
}

ClientRows *client_open_rows(Client *client, const char *path, GError **error)
{
    g_autoptr(ClientRows) rows = g_new(ClientRows, 1);
    *rows = (ClientRows){.spool = client_create_spool(), .url = g_strdup(client->url)};
    rows->stream = client_download(client, path, rows->spool, error);
    if (rows->stream && read_nonspace(rows->stream) == '[')
        return g_steal_pointer(&rows);
    if (rows->stream)
        fail_as_not_a_view(rows, error);
    return nullptr;
}

json_t *client_next_row(ClientRows *rows, GError **error)
{
    int separator = read_nonspace(rows->stream);
    if (separator == ']')
        return nullptr;
    bool separated = rows->row_count++ ? separator == ',' : ungetc(separator, rows->stream) == '{';
    g_autoptr(json_t) row =
        separated ? json_loadf(rows->stream, JSON_DISABLE_EOF_CHECK, nullptr) : nullptr;
    if (json_is_object(row))
        return g_steal_pointer(&row);
    fail_as_not_a_view(rows, error);
    return nullptr;
}

void client_rows_free(ClientRows *rows)
{
    g_clear_pointer(&rows->stream, fclose);
    spool_free(rows->spool);
    g_free(rows->url);
    g_free(rows);
}

void client_append_query(GString *path, const char *key, const char *value)
{
    g_string_append_c(path, strchr(path->str, '?') ? '&' : '?');
    g_string_append_uri_escaped(path, key, NULL, FALSE);
    g_string_append_uri_escaped(g_string_append_c(path, '='), value, NULL, FALSE);
}
