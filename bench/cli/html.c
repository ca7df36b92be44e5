#include "bench/cli/html.h"

#include "bench/cli/display.h"
#include "bench/cli/input.h"
#include "dataset/filter.h"
#include "dataset/redact.h"
#include "dataset/retractions.h"
#include "dataset/view.h"
#include "web/page.h"

// A browser has to hold all of it at once.
enum { MOST_ROWS = 50000, MOST_RECORDS = 20000, MOST_RECORD_BYTES = 64 << 20 };

static const char *const view_names[] = {"compare", "summary",     "scaling",
                                         "history", "portability", "efficiency"};
enum { VIEWS = G_N_ELEMENTS(view_names) };

typedef struct {
    View *views[VIEWS];
    GString *view_paths[VIEWS], *records_path;
    Filter *filter;
    Retractions *retractions;
    GHashTable *runs; // of the records that the filter admits
    GQueue lines;     // the text of the latest records
    GQueue retraction_lines;
    size_t line_bytes;
    bool omitted;
    json_t *retracted;
    Client *client;     // null if the records come from files
    Redactor *redactor; // null if nothing is redacted
    Spool *page;        // printed only once it is complete
} Report;

static void report_init(Report *report)
{
    *report = (Report){.records_path = g_string_new(NULL),
                       .filter = filter_new(),
                       .retractions = retractions_new(),
                       .runs = g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL),
                       .page = client_create_spool()};
    g_string_printf(report->records_path, "records?last=%d", MOST_RECORDS + 1);
    for (size_t i = 0; i < VIEWS; i++) {
        report->views[i] = view_new(view_names[i], NULL);
        report->view_paths[i] = g_string_new(view_names[i]);
    }
}

static void report_clear(Report *report)
{
    for (size_t i = 0; i < VIEWS; i++) {
        view_free(report->views[i]);
        g_string_free(report->view_paths[i], TRUE);
    }
    g_string_free(report->records_path, TRUE);
    filter_free(report->filter);
    retractions_free(report->retractions);
    g_hash_table_unref(report->runs);
    g_queue_clear_full(&report->lines, g_free);
    g_queue_clear_full(&report->retraction_lines, g_free);
    g_clear_pointer(&report->client, client_free);
    g_clear_pointer(&report->redactor, redactor_free);
    spool_free(report->page);
    json_decref(report->retracted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

// An option goes to the views that have it; a filter goes to them all, and to the records.
static bool apply_setting(Report *report, const char *setting, GError **error)
{
    g_auto(GStrv) pair = g_strsplit(setting, "=", 2);
    bool option = false;
    for (size_t i = 0; i < VIEWS; i++)
        option |= view_has_option(report->views[i], pair[0]);
    for (size_t i = 0; i < VIEWS; i++) {
        if (option && !view_has_option(report->views[i], pair[0]))
            continue;
        if (!view_set(report->views[i], pair[0], pair[1], error))
            return false;
        client_append_query(report->view_paths[i], pair[0], pair[1]);
    }
    if (option)
        return true;
    client_append_query(report->records_path, pair[0], pair[1]);
    return filter_add(report->filter, pair[0], pair[1], error);
}

static bool keep_line(G_GNUC_UNUSED const char *name, const RecordLine *line, void *data,
                      G_GNUC_UNUSED GError **error)
{
    Report *report = data;
    if (record_is_retraction(line->record)) {
        retractions_apply(report->retractions, line->record);
        g_queue_push_tail(&report->retraction_lines, g_strndup(line->text, line->length));
        return true;
    }
    Point point = point_of(line->record);
    if (!filter_admits_point(report->filter, &point) ||
        !filter_admits_record(report->filter, line->record))
        return true;
    g_hash_table_add(report->runs, g_memdup2(&point.run, sizeof point.run));
    g_queue_push_tail(&report->lines, g_strndup(line->text, line->length));
    report->line_bytes += line->length;
    while (report->lines.length > MOST_RECORDS || report->line_bytes > MOST_RECORD_BYTES) {
        g_autofree char *oldest = g_queue_pop_head(&report->lines);
        report->line_bytes -= strlen(oldest);
        report->omitted = true;
    }
    return true;
}

static bool take_line(const char *name, const RecordLine *line, void *data, GError **error)
{
    Report *report = data;
    if (view_add_to_each(report->views, VIEWS, line->record, error))
        return keep_line(name, line, report, error);
    g_prefix_error(error, "%s:%zu: ", name, line->number);
    return false;
}

static bool read_collector(Report *report, const ClientOptions *options, GError **error)
{
    report->client = client_new(options, error);
    g_autoptr(Spool) spool = client_create_spool();
    FILE *records = report->client
                        ? client_download(report->client, report->records_path->str, spool, error)
                        : nullptr;
    if (!records || !input_read_stream(records, options->url, keep_line, report, error))
        return false;
    g_autoptr(ClientRows) retracted = client_open_rows(report->client, "retractions", error);
    report->retracted = json_array();
    for (json_t *row; retracted && (row = client_next_row(retracted, error));)
        json_array_append_new(report->retracted, row);
    return !*error;
}

// A filtered report tells nothing of other runs.
static bool is_of_own_run(const Report *report, const json_t *item)
{
    Uuid run;
    return uuid_from_text(value_string(item, "run"), &run) &&
           g_hash_table_contains(report->runs, &run);
}

static void write_text(Report *report, const char *text)
{
    g_string_append(report->page->buffer, text);
}

static void write_redacted(Report *report, const json_t *value)
{
    g_autoptr(json_t) redacted = report->redactor ? redact_value(report->redactor, value) : nullptr;
    web_append_json(report->page->buffer, redacted ? redacted : value);
}

// An entry is a line, with the text by which rows name its parameters. The line stays as it was
// written unless redaction changes the record.
static json_t *create_entry(Report *report, const char *line, const json_t *original)
{
    g_autoptr(json_t) redacted =
        report->redactor ? redact_record(report->redactor, original) : nullptr;
    const json_t *record = redacted ? redacted : original;
    g_autoptr(GString) text = g_string_new(line);
    if (redacted && !json_equal(redacted, original))
        value_append_json(g_string_truncate(text, 0), redacted);
    g_autoptr(GString) params = g_string_new(nullptr);
    value_append_text(params, value_at(record, "params"));
    return json_pack("{ss ss ss}", "line", text->str, "params", params->str, "run",
                     value_string(record, "run"));
}

static bool write_entries(Report *report, GError **error)
{
    GQueue *queues[] = {&report->lines, &report->retraction_lines};
    size_t entry_count = 0;
    write_text(report, "\"entries\":[");
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        while (!g_queue_is_empty(queues[i])) {
            g_autofree char *line = g_queue_pop_head(queues[i]);
            g_autoptr(json_t) record = json_loads(line, 0, nullptr);
            if (!is_of_own_run(report, record))
                continue;
            g_autoptr(json_t) entry = create_entry(report, line, record);
            write_text(report, entry_count++ ? "," : "");
            web_append_json(report->page->buffer, entry);
            if (!spool_flush_if_over_limit(report->page, error))
                return false;
        }
    }
    write_text(report, "],");
    return true;
}

static bool write_view(Report *report, size_t index, GError **error)
{
    g_autoptr(ClientRows) remote =
        report->client ? client_open_rows(report->client, report->view_paths[index]->str, error)
                       : nullptr;
    g_string_append_printf(report->page->buffer, "%s\"%s\":[", index ? "," : "", view_names[index]);
    for (size_t row_count = 0; !*error && spool_flush_if_over_limit(report->page, error);
         row_count++) {
        g_autoptr(json_t) row =
            remote ? client_next_row(remote, error) : view_next(report->views[index]);
        if (!row)
            break;
        if (row_count == MOST_ROWS)
            return cli_fail(error, CLI_USAGE,
                            "the view %s has more than the %d rows that a page holds; narrow it, "
                            "as with --since",
                            view_names[index], MOST_ROWS);
        write_text(report, row_count ? "," : "");
        write_redacted(report, row);
    }
    write_text(report, "]");
    return !*error;
}

static void write_member(Report *report, const char *key, const json_t *value)
{
    g_string_append_printf(report->page->buffer, "\"%s\":", key);
    write_redacted(report, value);
    write_text(report, ",");
}

// The snapshot's members are described in web/lib/snapshot.js.
static bool write_page(Report *report, const HtmlRequest *request, GError **error)
{
    g_autoptr(json_t) retracted = json_array();
    for (size_t i = 0; i < json_array_size(report->retracted); i++) {
        if (is_of_own_run(report, json_array_get(report->retracted, i)))
            json_array_append(retracted, json_array_get(report->retracted, i));
    }
    g_autoptr(json_t) settings = json_array();
    for (guint i = 0; i < request->settings->len; i++)
        json_array_append_new(settings, json_string(request->settings->pdata[i]));
    g_autoptr(json_t) opens = json_pack("s?", request->view);

    web_append_page_start(report->page->buffer, true);
    write_text(report, "{");
    if (!write_entries(report, error))
        return false;
    write_member(report, "omitted", json_boolean(report->omitted));
    write_member(report, "retractions", retracted);
    write_member(report, "settings", settings);
    write_member(report, "opens", opens);
    write_text(report, "\"views\":{");
    for (size_t i = 0; i < VIEWS; i++) {
        if (!write_view(report, i, error))
            return false;
    }
    write_text(report, "}}");
    web_append_page_end(report->page->buffer, true);
    return true;
}

static bool print_page(Spool *page, GError **error)
{
    enum { BLOCK_BYTES = 64 * 1024 };
    g_autoptr(FILE) stream = spool_open_stream(page, error);
    g_autoptr(GString) block = g_string_sized_new(BLOCK_BYTES);
    while (stream && !feof(stream)) {
        g_string_set_size(block, fread(block->str, 1, BLOCK_BYTES, stream));
        if (ferror(stream))
            return cli_fail(error, CLI_UNAVAILABLE, "the page's temporary file cannot be read");
        if (!cli_print(block, error))
            return false;
    }
    return stream;
}

static bool check_view(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < VIEWS; i++)
        cli_add_name(names, view_names[i]);
    g_autofree char *list = cli_join(names);
    return !name || g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL) ||
           cli_fail(error, CLI_USAGE, "--format html has the views %s", list);
}

bool html_report(const HtmlRequest *request, GError **error)
{
    g_auto(Report) report;
    report_init(&report);
    if (!check_view(request->view, error))
        return false;
    for (guint i = 0; i < request->settings->len; i++) {
        if (!apply_setting(&report, request->settings->pdata[i], error))
            return false;
    }
    if (!(request->client->url
              ? read_collector(&report, request->client, error)
              : input_read_all(request->files, take_line, &report, &(InputCounts){0}, error)))
        return false;
    if (!report.client)
        report.retracted = retractions_list(report.retractions);
    if (report.omitted)
        cli_say("the figures cover every record, but the page lists only the last %u",
                report.lines.length);
    if (request->redact)
        report.redactor = redactor_new();
    display_warn_without_charts();
    return write_page(&report, request, error) && print_page(report.page, error);
}
