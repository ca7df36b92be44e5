#include "collector/api.h"
#include "collector/metrics.h"
#include "dataset/filter.h"
#include "web/page.h"

#define CSV_TYPE "text/csv; charset=utf-8"
#define JSON_LINES_TYPE "application/x-ndjson"

enum { MAX_REPLY_BYTES_IN_MEMORY = 2 << 20 };

static bool post_records(Api *api, const Request *request, Reply *reply, GError **error)
{
    const Upload *upload = &request->upload;
    reply->line = upload->line;
    if (upload->error) {
        g_propagate_error(error, g_error_copy(upload->error));
        return false;
    }
    api->duplicates += upload->duplicates;
    return reply_json(reply, json_pack("{sI sI}", "stored", (json_int_t)upload->stored,
                                       "duplicates", (json_int_t)upload->duplicates));
}

/* Gives `format` to the reply, and every other argument to the view, or else to the filter. */
static bool take_arguments(const Request *request, View *view, Filter *filter,
                           const char *json_name, Format *format, Reply *reply, GError **error)
{
    *format = FORMAT_JSON;
    for (guint i = 0; i < request->arguments->len; i += 2) {
        const char *key = request->arguments->pdata[i], *value = request->arguments->pdata[i + 1];
        if (!g_str_equal(key, "format")) {
            if (!(view ? view_set(view, key, value, error) : filter_add(filter, key, value, error)))
                return false;
        } else if (g_str_equal(value, "csv") || g_str_equal(value, json_name)) {
            *format = g_str_equal(value, "csv") ? FORMAT_CSV : FORMAT_JSON;
        } else {
            return dataset_fail(error, DATASET_INVALID, "format: must be %s or csv", json_name);
        }
    }
    reply->type = *format == FORMAT_CSV            ? CSV_TYPE
                  : g_str_equal(json_name, "json") ? "application/json"
                                                   : JSON_LINES_TYPE;
    return true;
}

/* The first piece is read now, while a fault can still change the status. */
static bool start_stream(Reply *reply, Cursor *cursor, GError **error)
{
    bool ended;
    reply->cursor = cursor;
    if (!cursor || !cursor_read(cursor, reply->text, &ended, error))
        return false;
    if (ended)
        g_clear_pointer(&reply->cursor, cursor_free);
    return true;
}

static bool reply_with_spool(Reply *reply, Spool *spool, GError **error)
{
    if (spool->file < 0) {
        GString *empty = reply->text;
        reply->text = spool->buffer;
        spool->buffer = empty;
        return true;
    }
    if (!spool_flush(spool, error))
        return false;
    reply->file = spool->file;
    spool->file = -1;
    return true;
}

/* Takes `last` out of the arguments. */
static bool take_last(GPtrArray *arguments, guint64 *last, GError **error)
{
    for (guint i = arguments->len; i; i -= 2) {
        if (!g_str_equal(arguments->pdata[i - 2], "last"))
            continue;
        if (!g_ascii_string_to_unsigned(arguments->pdata[i - 1], 10, 1, G_MAXUINT64, last, NULL))
            return dataset_fail(error, DATASET_INVALID, "last: must be a whole number from 1");
        g_ptr_array_remove_range(arguments, i - 2, 2);
    }
    return true;
}

static bool get_records(Api *api, const Request *request, Reply *reply, GError **error)
{
    g_autoptr(Filter) filter = filter_new();
    Format format;
    guint64 last = 0;
    if (!take_last(request->arguments, &last, error) ||
        !take_arguments(request, NULL, filter, "jsonl", &format, reply, error))
        return false;
    Cursor *cursor = store_export(api->store, g_steal_pointer(&filter), format, error);
    if (cursor && last)
        store_export_keep_last(cursor, last);
    return start_stream(reply, cursor, error);
}

static bool get_values(Api *api, const Request *request, Reply *reply, GError **error)
{
    g_autoptr(Filter) filter = filter_new();
    Format format;
    g_autoptr(Spool) spool = store_create_spool(api->store, MAX_REPLY_BYTES_IN_MEMORY);
    return take_arguments(request, NULL, filter, "json", &format, reply, error) &&
           store_values(api->store, g_steal_pointer(&filter), format, spool, error) &&
           reply_with_spool(reply, spool, error);
}

static bool get_view(Api *api, const Request *request, Reply *reply, GError **error)
{
    if (g_str_equal(request->argument, "regression"))
        return dataset_fail(error, DATASET_NOT_FOUND,
                            "regression needs a baseline file: use offbench report --baseline");
    g_autoptr(View) view = view_new(request->argument, error);
    Format format;
    g_autoptr(Spool) spool = store_create_spool(api->store, MAX_REPLY_BYTES_IN_MEMORY);
    return view && take_arguments(request, view, NULL, "json", &format, reply, error) &&
           store_view(api->store, g_steal_pointer(&view), format, spool, error) &&
           reply_with_spool(reply, spool, error);
}

static bool set_retracted(Api *api, const Request *request, bool retract, Reply *reply,
                          GError **error)
{
    Uuid run;
    if (!uuid_from_text(request->argument, &run))
        return dataset_fail(error, DATASET_INVALID, "run: must be a UUID");
    if (request->body->len > RECORD_MAX_TEXT_BYTES)
        return dataset_fail(error, DATASET_TOO_LARGE, "reason: is longer than %d bytes",
                            RECORD_MAX_TEXT_BYTES);
    g_autoptr(json_t) body = json_loadb(request->body->str, request->body->len, 0, NULL);
    if (request->body->len && !json_is_object(body))
        return dataset_fail(error, DATASET_INVALID, "the body must be {\"reason\": \"...\"}");
    return store_retract(api->store, &run, retract, value_string(body, "reason"), error) &&
           reply_json(reply, json_pack("{ss sb}", "run", request->argument, "retracted", retract));
}

static bool post_retract(Api *api, const Request *request, Reply *reply, GError **error)
{
    return set_retracted(api, request, true, reply, error);
}

static bool post_restore(Api *api, const Request *request, Reply *reply, GError **error)
{
    return set_retracted(api, request, false, reply, error);
}

static bool get_retractions(Api *api, G_GNUC_UNUSED const Request *request, Reply *reply,
                            GError **error)
{
    return reply_json(reply, store_retractions(api->store, error));
}

static bool get_backup(Api *api, G_GNUC_UNUSED const Request *request, Reply *reply, GError **error)
{
    reply->file = store_backup(api->store, error);
    if (reply->file < 0)
        return false;
    reply->type = "application/vnd.sqlite3";
    reply->header = (Header){"Content-Disposition", "attachment; filename=\"offbench.sqlite\""};
    return true;
}

static bool get_salvage(Api *api, [[maybe_unused]] const Request *request, Reply *reply,
                        GError **error)
{
    reply->type = JSON_LINES_TYPE;
    return start_stream(reply, store_salvage(api->store, error), error);
}

static bool get_metrics(Api *api, G_GNUC_UNUSED const Request *request, Reply *reply,
                        G_GNUC_UNUSED GError **error)
{
    reply->type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_write(api, reply->text);
    return true;
}

static bool get_health(G_GNUC_UNUSED Api *api, G_GNUC_UNUSED const Request *request, Reply *reply,
                       G_GNUC_UNUSED GError **error)
{
    return reply_json(reply, json_pack("{ss}", "status", "ok"));
}

/* A full disk leaves the collector ready, since reads go on. */
static bool get_readiness(Api *api, const Request *request, Reply *reply, GError **error)
{
    g_autoptr(GError) damage = nullptr;
    if (!api->stopping && store_probe_health(api->store, &damage))
        return get_health(api, request, reply, error);
    reply_error(reply, 503, "%s", damage ? damage->message : "the collector is stopping");
    return true;
}

static bool get_dashboard(G_GNUC_UNUSED Api *api, G_GNUC_UNUSED const Request *request,
                          Reply *reply, G_GNUC_UNUSED GError **error)
{
    reply->type = "text/html; charset=utf-8";
    reply->header = (Header){"Content-Security-Policy", web_policy()};
    static GString *page;
    if (g_once_init_enter(&page)) {
        GString *text = g_string_new(nullptr);
        web_append_page(text, nullptr);
        g_once_init_leave(&page, text);
    }
    reply->shared_text = page;
    return true;
}

const Route api_routes[] = {
    {"POST", "/api/v1/records", ACCESS_WRITE, ROUTE_UPLOAD, post_records},
    {"GET", "/api/v1/records", ACCESS_READ, ROUTE_STREAM, get_records},
    {"POST", "/api/v1/runs/*/retract", ACCESS_WRITE, ROUTE_PLAIN, post_retract},
    {"POST", "/api/v1/runs/*/restore", ACCESS_WRITE, ROUTE_PLAIN, post_restore},
    {"GET", "/api/v1/retractions", ACCESS_READ, ROUTE_STREAM, get_retractions},
    {"GET", "/api/v1/backup", ACCESS_READ, ROUTE_STREAM, get_backup},
    {"GET", "/api/v1/salvage", ACCESS_READ, ROUTE_STREAM, get_salvage},
    {"GET", "/api/v1/values", ACCESS_READ, ROUTE_STREAM, get_values},
    {"GET", "/api/v1/*", ACCESS_READ, ROUTE_STREAM, get_view},
    {"GET", "/metrics", ACCESS_READ, ROUTE_PLAIN, get_metrics},
    {"GET", "/", ACCESS_NONE, ROUTE_PLAIN, get_dashboard},
    {"GET", "/healthz", ACCESS_NONE, ROUTE_PLAIN, get_health},
    {"GET", "/readyz", ACCESS_NONE, ROUTE_PLAIN, get_readiness},
    {0},
};
