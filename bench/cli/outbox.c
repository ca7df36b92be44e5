#include "bench/cli/outbox.h"

#include "bench/cli/fields.h"

#include <string.h>

// Below the 1 MB that proxies commonly allow.
enum { BATCH_BYTES = 768 * 1024, BATCH_RECORDS = 2000 };

typedef struct {
    char *origin;
    size_t length;
    char text[];
} Letter;

static void letter_free(void *letter)
{
    g_free(((Letter *)letter)->origin);
    g_free(letter);
}

Outbox *outbox_new(Client *client)
{
    Outbox *outbox = g_new(Outbox, 1);
    *outbox = (Outbox){.client = client, .waiting = g_ptr_array_new_with_free_func(letter_free)};
    return outbox;
}

void outbox_free(Outbox *outbox)
{
    g_ptr_array_unref(outbox->waiting);
    g_free(outbox);
}

void outbox_add(Outbox *outbox, const char *text, size_t length, const char *name, size_t line)
{
    Letter *letter = g_malloc(sizeof *letter + length + 1);
    letter->origin = g_strdup_printf("%s:%zu", name, line);
    letter->length = length + 1;
    memcpy(letter->text, text, length);
    letter->text[length] = '\n';
    g_ptr_array_add(outbox->waiting, letter);
    outbox->waiting_bytes += letter->length;
}

bool outbox_has_batch(const Outbox *outbox)
{
    return outbox->waiting->len >= BATCH_RECORDS || outbox->waiting_bytes >= BATCH_BYTES;
}

static void drop(Outbox *outbox, guint count)
{
    for (guint i = 0; i < count; i++)
        outbox->waiting_bytes -= ((Letter *)outbox->waiting->pdata[i])->length;
    g_ptr_array_remove_range(outbox->waiting, 0, count);
}

// A 200 from a login page or another service is no acknowledgement.
static bool take_receipt(Outbox *outbox, const Reply *reply, guint count, GError **error)
{
    json_int_t stored = field_whole(reply->json, "stored");
    json_int_t duplicates = field_whole(reply->json, "duplicates");
    if (stored != count - duplicates)
        return cli_fail(error, CLI_UNDELIVERED, "the answer is not a collector's receipt");
    outbox->stored += stored;
    outbox->duplicates += duplicates;
    drop(outbox, count);
    return true;
}

// Sends the first `count`. A refused batch is halved until the records at fault stand alone.
static bool send_first(Outbox *outbox, guint count, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Letter *letter = outbox->waiting->pdata[i];
        g_string_append_len(body, letter->text, (gssize)letter->length);
    }
    g_auto(Reply) reply = {0};
    g_autoptr(GError) problem = NULL;
    if (client_request(outbox->client, "records", body, CLI_UNDELIVERED, &reply, &problem))
        return take_receipt(outbox, &reply, count, error);
    if (problem->code != CLI_USAGE || reply.status == 404)
        return cli_fail(error, CLI_UNDELIVERED, "%s", problem->message);
    if (count > 1)
        return send_first(outbox, count / 2, error) && send_first(outbox, count - count / 2, error);
    cli_say("%s: refused by %s", ((Letter *)outbox->waiting->pdata[0])->origin, problem->message);
    outbox->refused++;
    drop(outbox, 1);
    return true;
}

bool outbox_send(Outbox *outbox, GError **error)
{
    while (outbox->waiting->len) {
        guint count = 0;
        for (size_t bytes = 0;
             count < MIN(outbox->waiting->len, BATCH_RECORDS) && bytes < BATCH_BYTES;)
            bytes += ((Letter *)outbox->waiting->pdata[count++])->length;
        if (!send_first(outbox, count, error))
            return false;
    }
    return true;
}
