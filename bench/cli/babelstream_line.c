#include "bench/cli/babelstream_line.h"

#include "bench/cli/named_regex.h"

#define KERNEL "(?:copy|mul|add|triad|dot|nstream)"
// The JVM's ports print a decimal comma in some locales.
#define NUMBER "-?\\d+(?:[.,]\\d+)*(?:e[-+]?\\d+)?"
#define RATE_DIGITS "-?\\d+[.,]\\d{3}"
#define TIME_DIGITS "\\d+[.,]\\d{5}"
#define SIZE_DIGITS "\\d*[.,]\\d"
#define BYTES "[kmgt]i?b"
#define CELL(pattern) "(?:.*[,;|\\t])?[ \"]*" pattern "[ \"]*(?:[,;|\\t]|$)"
#define DATE_LABEL                                                                                 \
    "(?:(?:job|run|benchmark|test|script)\\s+)?"                                                   \
    "(?:start|beg[aiu]n|end|finish|date|time|now|running)[a-z]*(?:[ _](?:at|on|time|date))*"

static const char *const line_patterns[] = {
    // Standard error can interrupt another line.
    "(?=.*?(?<failure>(?:validation failed on|failed validation of) (?<failed_sum>sum\\b)?.*))",
    "(?<banner>babelstream(?: fortran)?)$",
    "version: +(?<version>\\d\\S*)$",
    "implementation: +(?<implementation>\\w.*)",
    "running +(?:running +)?(?<selection>\\w+)(?: +kernels)? +(?<repetitions>\\d+) times"
    "(?: in +(?<order>\\w+))?",
    "number of elements: +(?<elements>\\d+)$",
    "precision: +(?<precision>float|double|real32|real64)$",
    "array size: +(?<array>" SIZE_DIGITS ") ?(?<size_unit>" BYTES ")",
    "total size: +(?<total>" SIZE_DIGITS ") ?" BYTES,
    "using (?<api>cuda|hip|hc|opencl|sycl) device(?: +(?<device>.*))?$",
    // Julia; without the parentheses, Thrust on any vendor's GPU
    "using (?:cuda|gpu hsa) device:(?<device>.*?)(?: \\((?:cudevice|gpu|hsa|hip).*)?$",
    "using l0 device: (?:zedevice\\(.*?\\): )?(?<device>.*)",
    "(?<api>cuda) device \\d+: \"(?<device>[^\"]*)\" \\d+ SMs",
    "using (?:cpu with )?(?:max )?(?<threads>\\d+) (?:thread|process)",
    "(?:cuda )?driver: +(?<driver>\\S.*)",
    "memory(?: allocation)?: +(?<memory>managed|pagefault)$",
    "(?<header>function)\\s+(?<unit>" BYTES ")(?:ytes)?/s",
    "(?=" CELL("function") ")(?<csv_header>.*_per_sec.*)",
    "(?<phases>phase)\"?[,;|\\t].*_per_sec",
    // A rate of twelve characters or more touches the time that follows it. Julia prints an
    // exponent from 1e6.
    "(?:(?<kernel>" KERNEL ")|(?<kernel>\\pL\\w*)(?=\\s+" RATE_DIGITS "\\s*" TIME_DIGITS "))\\s+"
    "(?:(?<rate>" NUMBER ")\\s+(?<seconds>" NUMBER ")"
    "|(?<rate>" RATE_DIGITS ")(?<seconds>" TIME_DIGITS ")"
    "|(?<rate>\\d\\.\\d+e\\d)(?<seconds>" NUMBER "))\\s+" NUMBER "\\s+" NUMBER "$",
    // Java ends neither of these two lines.
    "(?:runtime \\(seconds\\): +(?<runtime>" NUMBER "))?bandwidth \\((?<unit>" BYTES ")/s\\): +"
    "(?<triad_rate>" NUMBER ")(?: +(?<next_line>\\D.*))?$",
    "runtime \\(seconds\\): +(?<runtime>" NUMBER ")$",
    "(?=" CELL(KERNEL) ")(?<csv_row>.*[,;|\\t][ \"]*\\d.*)",
    "(?<damaged>" KERNEL "\\s+(?:\\d+$|-?\\d+[.,]|inf|-?nan\\b|\\*)|"
    "(?:runtime.*)?bandwidth \\(" BYTES "/s\\):)",
    // Up to eight words with a time of day and a year; log_date.c decides whether it is readable.
    "[-#=*\\s]*+(?:" DATE_LABEL "\\s*[:=]?\\s*)?(?=.*\\d:\\d\\d)"
    "(?=.*(?:\\b(?:19|20)\\d\\d|\\d[/.]\\d\\d?[/.]\\d))"
    "(?<date>(?:[^\\s|;=*]++\\s*+){1,8}+)[=*\\s]*$",
    nullptr,
};

char *babelstream_clean_line(const char *line, size_t length)
{
    bool is_plain = true;
    for (size_t i = 0; i < length; i++)
        is_plain &= g_ascii_isprint(line[i]);
    if (is_plain)
        return g_strndup(line, length);
    static NamedRegex control_regex = {"\\e\\[[\\d;]*[mK]|(?!\\t)\\p{Cc}|\\x{feff}"};
    g_autofree char *valid = g_utf8_make_valid(line, (gssize)length);
    g_autofree char *visible = named_regex_remove(&control_regex, valid);
    GString *clean = g_string_new(visible);
    g_string_replace(clean, "\u00a0", " ", 0); // as copied from a web page
    return g_string_free(clean, FALSE);
}

json_t *babelstream_parse_line(const char *line)
{
    static NamedRegex line_regex;
    if (!line_regex.pattern) {
        g_autofree char *alternatives = g_strjoinv("|", (char **)line_patterns);
        line_regex.pattern = g_strconcat("^[\\s\"]*+(?:", alternatives, ")", nullptr);
    }
    g_autofree char *stripped = g_strchomp(g_strdup(line));
    return named_regex_capture(&line_regex, stripped);
}
