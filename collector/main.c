#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#include "collector/listen.h"
#include "collector/server.h"
#include "dataset/catalogue.h"
#include "dataset/text.h"
#include "version.h"

enum { EXIT_USAGE = 2, EXIT_UNAVAILABLE = 4 };

static struct {
    char *data, *listen, *token_file, *read_token_file, *certificate_file, *key_file, *catalogue;
    gboolean public_read, version;
    int idle_seconds;
} options = {.idle_seconds = 30};

static const GOptionEntry entries[] = {
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &options.data, "Keep the dataset in DIR", "DIR"},
    {"listen", 0, 0, G_OPTION_ARG_STRING, &options.listen, "Listen here (127.0.0.1:8080)",
     "HOST:PORT"},
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &options.token_file,
     "The token that reads and writes (OFFBENCH_TOKEN, or DIR/token)", "FILE"},
    {"read-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options.read_token_file,
     "A token that only reads (OFFBENCH_READ_TOKEN)", "FILE"},
    {"public-read", 0, 0, G_OPTION_ARG_NONE, &options.public_read, "Let anyone read", NULL},
    {"tls-cert", 0, 0, G_OPTION_ARG_FILENAME, &options.certificate_file,
     "Serve HTTPS with this PEM certificate", "FILE"},
    {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &options.key_file, "The certificate's key", "FILE"},
    {"catalogue", 0, 0, G_OPTION_ARG_FILENAME, &options.catalogue, CATALOGUE_HELP, "FILE"},
    {"idle-seconds", 0, 0, G_OPTION_ARG_INT, &options.idle_seconds,
     "Close a connection that is silent for this long (30)", "N"},
    {"version", 0, 0, G_OPTION_ARG_NONE, &options.version, "Print the version", NULL},
    {0},
};

static bool parse_options(int count, char **arguments, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("--data DIR");
    g_option_context_set_summary(context, "Keeps offbench's records, and serves them over HTTP.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  offbench-collector --data results &\n"
                                              "  export OFFBENCH_TOKEN=$(cat results/token)\n"
                                              "  offbench run --collector http://127.0.0.1:8080\n");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &count, &arguments, error))
        return false;
    if (count > 1)
        return dataset_fail(error, DATASET_INVALID, "\"%s\" is not an option", arguments[1]);
    if (!options.version && (!options.data || !*options.data))
        return dataset_fail(error, DATASET_INVALID, "--data DIR is needed; see --help");
    if (!options.certificate_file != !options.key_file)
        return dataset_fail(error, DATASET_INVALID, "--tls-cert and --tls-key go together");
    if (options.idle_seconds < 1)
        return dataset_fail(error, DATASET_INVALID, "--idle-seconds must be 1 or more");
    return true;
}

static bool read_pem(const char *file, char **text, GError **error)
{
    return !file || g_file_get_contents(file, text, NULL, error);
}

/* Signals are blocked before any thread starts, so that only this one takes them. */
static sigset_t block_signals(void)
{
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return stopping;
}

static bool serve(Api *api, const sigset_t *stopping, GError **error)
{
    g_autofree char *certificate = NULL, *key = NULL, *address = NULL;
    if (!read_pem(options.certificate_file, &certificate, error) ||
        !read_pem(options.key_file, &key, error) ||
        !(api->tokens.write || token_load_kept(&api->tokens.write, options.data, error)))
        return false;
    if (!g_strcmp0(api->tokens.write, api->tokens.read))
        return dataset_fail(error, DATASET_INVALID, "the two tokens must differ");
    int socket = listen_on(options.listen ? options.listen : "127.0.0.1:8080", &address, error);
    ServerSettings settings = {socket, (unsigned)options.idle_seconds, certificate, key};
    Server *server = socket < 0 ? NULL : server_start(api, &settings, error);
    if (!server)
        return false;
    log_error("offbench-collector", "listening on http%s://%s", key ? "s" : "", address);
    sigwait(stopping, &(int){0});
    server_stop(server);
    return true;
}

static bool run(GError **error)
{
    static Api api;
    /* Each arena keeps its own free memory, and a container sees every core of its node. */
    mallopt(M_ARENA_MAX, 2);
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
    sigset_t stopping = block_signals();
    api.tokens.public_read = options.public_read;
    if (!catalogue_extend(options.catalogue, error) ||
        !token_load(&api.tokens.write, options.token_file, "OFFBENCH_TOKEN", error) ||
        !token_load(&api.tokens.read, options.read_token_file, "OFFBENCH_READ_TOKEN", error))
        return false;
    api.store = store_open(options.data, error);
    if (!api.store)
        return false;
    bool served = serve(&api, &stopping, error);
    store_close(api.store);
    return served;
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_autoptr(GError) error = NULL;
    bool parsed = parse_options(count, arguments, &error);
    if (parsed && options.version)
        return puts("offbench-collector " OFFBENCH_VERSION " (" OFFBENCH_REVISION ")") < 0;
    if (parsed && run(&error))
        return 0;
    log_error("offbench-collector", "%s", error->message);
    return g_error_matches(error, DATASET_ERROR, DATASET_UNAVAILABLE) ? EXIT_UNAVAILABLE
                                                                      : EXIT_USAGE;
}
