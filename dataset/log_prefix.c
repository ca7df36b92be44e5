#include "dataset/log_prefix.h"

#define CLOCK "\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?"
#define ISO_TIME "\\d{4}[-/]\\d\\d[-/]\\d\\d[T ]" CLOCK "(?:Z|[-+]\\d\\d:?\\d\\d)?"
#define SYSLOG_TIME "[A-Z][a-z]{2} [ \\d]\\d " CLOCK
#define CTIME "[A-Z][a-z]{2} " SYSLOG_TIME " \\d{4}"
/* Rejects the rest of a line that `date` printed. */
#define END_OF_TIME " (?! *(?:[AP]M\\b|[-+]\\d\\d|(?:[A-Z]{3,5}|\\d{4}|[A-Z]{3,5} \\d{4})\\s*$))"
#define SYSLOG_SOURCE "(?:(?<task>\\S+ [\\w.@-]+\\[\\d+\\]): )?"

/* One prefix each; a line may have several. The first that matches applies. */
static const char *const prefix_patterns[] = {
    /* A colour or a byte-order mark */
    "\\e\\[[\\d;]*[mK]|\\xef\\xbb\\xbf",
    /* kubectl and docker with --timestamps, GitHub Actions; then GitLab's or CRI's stream name */
    "(?<timestamp>" ISO_TIME ")" END_OF_TIME
    "(?:[\\da-f]{2}[OE][ +]|std(?:out|err) [FP] |" SYSLOG_SOURCE ")",
    /* gh run view --log */
    "(?<task>[^\\t]+)\\t[^\\t]+\\t(?=(?:\\xef\\xbb\\xbf)?" ISO_TIME " )",
    /* journalctl, ts */
    "(?:" SYSLOG_TIME "|" CLOCK ")" END_OF_TIME SYSLOG_SOURCE,
    /* mpirun --timestamp-output, Jenkins */
    "(?<timestamp>" CTIME ")(?=[[<])",
    "\\[(?<timestamp>" ISO_TIME "|" CTIME ")\\]:? ?",
    /* Other times in brackets, and log levels, as sbt and Maven print them */
    "\\[(?:[^][{\"]*" CLOCK "[^][{\"]*| *\\d+\\.\\d+s?|(?i:info|warn|warning|error|debug))\\]:? ?",
    /* mpirun --tag-output, mpiexec -l, kubectl logs --prefix */
    "\\[(?<task>[^][{\"]{1,400})\\]:? ?",
    "<std(?:out|err)>: ?",
    /* srun --label, also in a heterogeneous job; pdsh */
    " *(?<task>(?:P\\d+ +)?\\d+|[a-z][\\w-]*\\d(?:\\.[\\w.-]+)?): ",
    /* docker compose, docker service logs, docker build */
    "(?<task>\\w[\\w.@-]*) +\\| ?",
    "#(?<task>\\d+) \\d+\\.\\d+ ",
    nullptr,
};

static void *compile_prefix_regex([[maybe_unused]] void *data)
{
    g_autofree char *pattern = g_strjoinv("|", (char **)prefix_patterns);
    return g_regex_new(
        pattern, G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_OPTIMIZE, 0, nullptr);
}

size_t log_prefix_parse(const char *line, size_t length, GString *task, GString *timestamp)
{
    constexpr int max_prefix_count = 16;
    static GOnce once = G_ONCE_INIT;
    const GRegex *regex = g_once(&once, compile_prefix_regex, nullptr);
    int offset = 0;
    for (int i = 0; i < max_prefix_count; i++) {
        g_autoptr(GMatchInfo) match = nullptr;
        if (!g_regex_match_full(regex, line, (gssize)MIN(length, LOG_PREFIX_MAX_BYTES), offset, 0,
                                &match, nullptr))
            break;
        g_match_info_fetch_pos(match, 0, nullptr, &offset);
        g_autofree char *task_name = g_match_info_fetch_named(match, "task");
        g_autofree char *time = g_match_info_fetch_named(match, "timestamp");
        if (task && task_name && *task_name)
            g_string_append_printf(task, "%s ", task_name);
        if (timestamp && time && *time)
            g_string_assign(timestamp, time);
    }
    return (size_t)offset;
}
