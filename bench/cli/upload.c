#include "bench/cli/commands.h"
#include "bench/cli/input.h"
#include "bench/cli/outbox.h"

// Reading a batch takes as long as storing it, so one outbox fills while the other is sent.
typedef struct {
    Outbox *filling, *leaving;
    GThread *sender; // or null
} Upload;

static void *send_all(void *outbox)
{
    GError *error = NULL;
    outbox_send(outbox, &error);
    return error;
}

// An earlier error stays.
static bool await_sender(Upload *upload, GError **error)
{
    g_autoptr(GError) problem =
        upload->sender ? g_thread_join(g_steal_pointer(&upload->sender)) : NULL;
    if (problem && !*error)
        *error = g_steal_pointer(&problem);
    return !*error;
}

static bool take_record(const char *name, const RecordLine *line, void *data, GError **error)
{
    Upload *upload = data;
    outbox_add(upload->filling, line->text, line->length, name, line->number);
    if (!outbox_has_batch(upload->filling))
        return true;
    if (!await_sender(upload, error))
        return false;
    *upload = (Upload){.filling = upload->leaving, .leaving = upload->filling};
    upload->sender = g_thread_new("sender", send_all, upload->leaving);
    return true;
}

CliExit upload_command(GOptionContext *context, char **arguments, GError **error)
{
    g_auto(ClientOptions) options = {0};
    client_add_options(context, &options);
    g_auto(GStrv) files = cli_parse(context, arguments, error);
    if (files && (!*files || !options.url))
        cli_fail(error, CLI_USAGE, "upload needs files, or - for standard input, and --collector");
    g_autoptr(Client) client = *error ? NULL : client_new(&options, error);
    if (!client)
        return CLI_USAGE;
    g_autoptr(Outbox) one = outbox_new(client);
    g_autoptr(Outbox) other = outbox_new(client);
    Upload upload = {one, other};
    InputCounts counts = {0};
    input_read_all(files, take_record, &upload, &counts, error);
    if (await_sender(&upload, error))
        outbox_send(upload.filling, error);
    size_t stored = one->stored + other->stored;
    size_t duplicates = one->duplicates + other->duplicates;
    size_t left_out = counts.damaged + one->refused + other->refused;
    if (!*error || stored || duplicates)
        cli_say("%zu stored, %zu there already, %zu left out", stored, duplicates, left_out);
    return left_out ? CLI_USAGE : CLI_DONE;
}
