#include "bench/cli/resume.h"

#include "bench/cli/compose.h"
#include "bench/cli/fields.h"
#include "bench/cli/input.h"
#include "bench/cli/runtime_env.h"
#include "dataset/retractions.h"

#include <string.h>

enum { DIGEST_LENGTH = 16 };

static void digest_value(GChecksum *digest, const json_t *value)
{
    g_autofree char *text = field_key(value);
    g_checksum_update(digest, (const guchar *)text, -1);
}

// Covers whatever would make records unlike, and not which node or which of its like devices it is.
static char *digest_matrix(const Agenda *agenda, const char *wrapper)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(json_t) run =
        json_pack("{so ss?}", "labels", compose_labels(agenda->settings), "wrapper", wrapper);
    digest_value(digest, run);
    g_autoptr(json_t) empty = json_pack("{s{}}", "invocation");
    for (guint c = 0; c < agenda->matrix->configurations->len; c++) {
        const GPtrArray *jobs = agenda->matrix->configurations->pdata[c];
        for (guint j = 0; j < jobs->len; j++) {
            const Job *job = jobs->pdata[j];
            g_autoptr(json_t) stamp = compose_job(empty, job, 0);
            json_object_update(stamp, job->request);
            json_object_set(stamp, "device", json_object_get(job->placement.device, "name"));
            json_object_del(stamp, "device_uuid");
            json_object_del(json_object_get(stamp, "invocation"), "device");
            digest_value(digest, stamp);
        }
    }
    return g_strndup(g_checksum_get_string(digest), DIGEST_LENGTH);
}

json_t *resume_invocation(const Order *order, const Agenda *agenda, const char *wrapper)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    cli_add_words(builder, order->benchmarks);
    if (order->suite)
        cli_add_words(builder, (char *[]){"--suite", order->suite, NULL});
    settings_to_arguments(order->settings, builder);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *matrix = digest_matrix(agenda, wrapper);
    return json_pack("{so sI ss}", "arguments", field_list(words), "seed",
                     (json_int_t)settings_whole(agenda->settings, "seed", g_random_int()), "matrix",
                     matrix);
}

typedef struct {
    json_t *runs;
    Retractions *retractions;
} Contents;

static bool take_record(G_GNUC_UNUSED const char *name, const RecordLine *line, void *contents,
                        G_GNUC_UNUSED GError **error)
{
    json_t *runs = ((Contents *)contents)->runs;
    if (record_is_retraction(line->record))
        retractions_apply(((Contents *)contents)->retractions, line->record);
    const json_t *invocation = json_object_get(line->record, "invocation");
    const char *id = field_text(line->record, "run");
    if (!json_is_object(invocation) || !json_is_integer(json_object_get(invocation, "job")))
        return true;
    json_object_del(runs, id);
    json_object_set_new(runs, id, json_pack("{ss sO}", "run", id, "invocation", invocation));
    return true;
}

json_t *resume_read(const char *path, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    g_autoptr(Retractions) retractions = retractions_new();
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !input_read(path, take_record, &(Contents){runs, retractions}, &(InputCounts){0}, error))
        return NULL;
    g_autoptr(json_t) retracted = retractions_list(retractions);
    for (size_t i = 0; i < json_array_size(retracted); i++)
        json_object_del(runs, field_text(json_array_get(retracted, i), "run"));
    return g_steal_pointer(&runs);
}

json_t *resume_find(json_t *runs, const json_t *invocation)
{
    json_t *found = NULL;
    const char *id;
    json_t *run;
    json_object_foreach (runs, id, run)
        if (!invocation ||
            json_equal(value_at(run, "invocation.matrix"), json_object_get(invocation, "matrix")))
            found = run;
    return found;
}

static const char *find_unsafe_variable(const GPtrArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        const char *name;
        json_t *value;
        json_object_foreach (((const Job *)jobs->pdata[i])->env_overrides, name, value)
            if (!runtime_env_is_replayable(name))
                return name;
    }
    return nullptr;
}

bool resume_validate_agenda(const Order *order, const Agenda *agenda, const char *path,
                            GError **error)
{
    if (agenda->suite->external)
        return cli_fail(error, CLI_USAGE,
                        "%s: its last run has external programs, which a results file may not "
                        "start; give its options again, with --suite %s",
                        path, order->suite);
    for (guint i = 0; i < agenda->matrix->configurations->len; i++) {
        const char *name = find_unsafe_variable(agenda->matrix->configurations->pdata[i]);
        if (name)
            return cli_fail(error, CLI_USAGE,
                            "%s: its last run sets %s, which a results file may not set; give its "
                            "options again, with its benchmarks or --suite",
                            path, name);
    }
    return true;
}

bool resume_order(Order *order, const json_t *run, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "run");
    FIELD_FOREACH (word, json_object_get(run, "invocation"), "arguments")
        g_strv_builder_add(builder, json_is_string(word) ? json_string_value(word) : "");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    // Only an order's options are known here, so a file can never name a command to run.
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_autoptr(Settings) own = g_steal_pointer(&order->settings);
    order_clear(order);
    order_add_options(context, order);
    order->benchmarks = cli_parse(context, arguments, error);
    settings_override(order->settings, own);
    return order->benchmarks;
}
