#include "collector/metrics.h"

#include <inttypes.h>

static void describe(GString *out, const char *name, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                           g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

void metrics_write(Api *api, GString *out)
{
    StoreState state = store_state(api->store);
    const struct {
        const char *name, *help;
        uint64_t value;
    } metrics[] = {
        {"offbench_records", "Records and retractions in the store.", state.lines},
        {"offbench_store_writable", "0 after a failed commit, until one succeeds.", state.writable},
        {"offbench_store_intact", "0 once the store is found to be damaged.", state.intact},
        {"offbench_commits_total", "Commits, each shared by the requests waiting.", state.commits},
        {"offbench_duplicates_total", "Records that were sent again.", api->duplicates},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        describe(out, metrics[i].name, metrics[i].help);
        g_string_append_printf(out, "%s %" PRIu64 "\n", metrics[i].name, metrics[i].value);
    }
    describe(out, "offbench_http_responses_total", "Responses, by status.");
    for (unsigned status = 0; status < STATUS_LIMIT; status++) {
        uint64_t count = api->replies[status];
        if (count)
            g_string_append_printf(out, "offbench_http_responses_total{code=\"%u\"} %" PRIu64 "\n",
                                   status, count);
    }
}
