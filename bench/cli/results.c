#include "bench/cli/results.h"

#include "bench/cli/fields.h"
#include "bench/cli/stop.h"

#include <string.h>

// A GPU is held while the collector is tried, so failures in mid-run have a small budget.
enum { MOST_LOST_SECONDS = 8, SECONDS_AFTER_FAILURE = 15 };

Results *results_open(const char *path, bool print, Client *client, GError **error)
{
    g_autoptr(Results) results = g_new(Results, 1);
    *results = (Results){.sink = sink_open(path, error),
                         .outbox = client ? outbox_new(client) : NULL,
                         .print = print && strcmp(path, "-") != 0,
                         .lines = g_ptr_array_new_with_free_func(g_free)};
    return results->sink ? g_steal_pointer(&results) : NULL;
}

void results_free(Results *results)
{
    g_clear_pointer(&results->sink, sink_free);
    g_clear_pointer(&results->outbox, outbox_free);
    g_ptr_array_unref(results->lines);
    g_clear_error(&results->unsaved);
    g_free(results);
}

static void keep(Results *results, const char *text, size_t length, const char *status)
{
    g_ptr_array_add(results->lines, g_strndup(text, length));
    if (results->outbox)
        outbox_add(results->outbox, text, length, "record", results->lines->len);
    results->measured += strcmp(status, "ok") == 0;
    results->failed += strcmp(status, "failed") == 0;
    results->skipped += strcmp(status, "skipped") == 0;
}

bool results_is_interrupted(const json_t *record)
{
    return json_is_true(json_object_get(record, "interrupted"));
}

void results_adopt(Results *results, const RecordLine *line)
{
    keep(results, line->text, line->length,
         results_is_interrupted(line->record) ? "interrupted" : field_text(line->record, "status"));
}

void results_add(Results *results, const char *text, const char *status)
{
    keep(results, text, strlen(text), status);
    g_autoptr(GString) line = g_string_append_c(g_string_new(text), '\n');
    cli_clear_status();
    if (!results->unsaved)
        sink_append(results->sink, line->str, &results->unsaved);
    if (results->print || results->unsaved)
        cli_print(line, NULL);
}

void results_settle(Results *results)
{
    if (!results->unsaved)
        sink_sync(results->sink, &results->unsaved);
    double start = cli_now();
    if (!results->outbox || stop_count() || start < results->next_delivery ||
        results->lost_seconds > MOST_LOST_SECONDS)
        return;
    g_autoptr(GError) error = NULL;
    client_set_patient(results->outbox->client, false);
    if (outbox_send(results->outbox, &error))
        return;
    if (!results->next_delivery)
        cli_say("%s; measuring goes on, and delivery is tried again later", error->message);
    results->lost_seconds += cli_now() - start;
    results->next_delivery = cli_now() + SECONDS_AFTER_FAILURE;
}

bool results_deliver(Results *results)
{
    Outbox *outbox = results->outbox;
    if (!outbox)
        return true;
    g_autoptr(GError) error = NULL;
    client_set_patient(outbox->client, !stop_count());
    if (!outbox_send(outbox, &error))
        cli_say("%s", error->message);
    size_t undelivered = outbox->waiting->len + outbox->refused;
    if (undelivered)
        cli_say(
            "%zu record(s) were not delivered; send them with `offbench upload %s --collector URL`",
            undelivered, results->sink->regular ? results->sink->path : "-");
    else
        cli_say("the collector has all %u record(s)", results->lines->len);
    return !undelivered;
}
