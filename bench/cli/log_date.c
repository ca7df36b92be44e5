#include "bench/cli/log_date.h"

#include "bench/cli/fields.h"
#include "bench/cli/named_regex.h"
#include "dataset/stamp.h"

#include <string.h>

#define WEEKDAY "(?:(?:\\pL{2,4}|\\pL+day)\\.?,?\\s+)?"
#define MONTH_NAME "(?<month_name>\\pL{3,10})\\.?"
#define DAY "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?"
#define YEAR "(?<year>\\d{4})"
#define SHORT_YEAR "(?<year>(?:\\d\\d){1,2})"
#define CLOCK                                                                                      \
    "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,]\\d+)?)?"                       \
    "(?:\\s*(?<meridiem>[ap])\\.?\\s?m\\b\\.?)?"                                                   \
    "\\s*(?:(?:utc|gmt)?(?<zone_sign>[-+])(?<zone_hour>\\d\\d?)(?::?(?<zone_minute>\\d\\d))?"      \
    "(?: \\(?[a-z ]+\\)?)?|(?<zone>z|[a-z]{2,5}))?"

static NamedRegex date_regex = {
    "^" WEEKDAY "(?:" YEAR "[-/.](?<month>\\d\\d?)[-/.]" DAY "(?:[t_\\s]+" CLOCK ")?"
    "|(?:" MONTH_NAME "\\s+" DAY "|" DAY "[-\\s]+" MONTH_NAME "),?[-\\s]+"
    "(?:" YEAR "(?:,?\\s+(?:at\\s+)?" CLOCK ")?|" CLOCK "\\s+" YEAR ")"
    "|(?:" DAY
    "(?<=\\.)(?<month>\\d\\d?)\\.|(?<first>\\d\\d?)[-/](?<middle>\\d\\d?)[-/])" SHORT_YEAR
    "(?:,?\\s+" CLOCK ")?"
    "|" YEAR "[年년]\\s*(?<month>\\d\\d?)[月월]\\s*" DAY "[日일]\\s+(?:\\pL+\\s+)?" CLOCK ")$"};

static int get_integer(const json_t *parts, const char *name)
{
    return (int)g_ascii_strtoll(field_text(parts, name), nullptr, 10);
}

// From 1; 0 if unknown. The names are English, German, French, Spanish, Italian, Portuguese, Dutch.
static int parse_month_name(const char *name)
{
    static NamedRegex months[] = {
        {"^(?:j[aä]n|ene|gen)"},
        {"^f[eé][bv]"},
        {"^(?:m[aä]r|mr[tz]|maa)"},
        {"^a[pvb]r"},
        {"^(?:ma[yig]|mei)"},
        {"^(?:jun|juin|giu)"},
        {"^(?:jul|juil|lug)"},
        {"^(?:aug|ao[uû]|ago)"},
        {"^se[pt]"},
        {"^o[cktu]t"},
        {"^nov"},
        {"^d[eéi][cz]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(months); i++)
        if (named_regex_matches(&months[i], name))
            return (int)i + 1;
    return 0;
}

// Minutes east of UTC.
static int get_zone_offset(const json_t *parts, const char **warning)
{
    static const struct {
        int minutes;
        const char *names;
    } zones[] = {
        {-600, " HST "},
        {-540, " AKST "},
        {-480, " PST AKDT "},
        {-420, " MST PDT "},
        {-360, " CST MDT "},
        {-300, " EST CDT "},
        {-240, " AST EDT "},
        {-180, " ADT "},
        {0, " Z UT UTC GMT WET "},
        {60, " BST CET MET MEZ WAT WEST "},
        {120, " CEST MEST MESZ EET SAST CAT "},
        {180, " EEST MSK EAT IDT "},
        {300, " PKT "},
        {330, " IST "},
        {480, " AWST HKT SGT "},
        {540, " JST KST "},
        {570, " ACST "},
        {600, " AEST "},
        {630, " ACDT "},
        {660, " AEDT "},
        {720, " NZST "},
        {780, " NZDT "},
    };
    if (value_string(parts, "zone_sign"))
        return (*field_text(parts, "zone_sign") == '-' ? -1 : 1) *
               (get_integer(parts, "zone_hour") * 60 + get_integer(parts, "zone_minute"));
    g_autofree char *word = g_strdup_printf(" %s ", field_text(parts, "zone"));
    if (strcasestr(" CST ", word))
        *warning = "has an ambiguous time zone, and is read as North America's, UTC-06:00";
    if (strcasestr(" IST ", word))
        *warning = "has an ambiguous time zone, and is read as India's, UTC+05:30";
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++)
        if (strcasestr(zones[i].names, word))
            return zones[i].minutes;
    *warning = "has no known time zone, and is read as UTC";
    return 0;
}

// -1 if the hour contradicts AM or PM.
static int get_hour(const json_t *parts)
{
    int hour = get_integer(parts, "hour");
    char meridiem = g_ascii_tolower(*field_text(parts, "meridiem"));
    if (!meridiem)
        return hour;
    return hour < 1 || hour > 12 ? -1 : hour % 12 + (meridiem == 'p' ? 12 : 0);
}

char *log_date_parse(const char *text, const char **warning)
{
    *warning = "is not in a known format";
    g_autoptr(json_t) parts = named_regex_capture(&date_regex, text);
    if (!parts)
        return nullptr;
    int day = get_integer(parts, "day");
    int month = get_integer(parts, "month") + parse_month_name(field_text(parts, "month_name"));
    if (value_string(parts, "first")) {
        day = MAX(get_integer(parts, "first"), get_integer(parts, "middle"));
        month = MIN(get_integer(parts, "first"), get_integer(parts, "middle"));
        if (day <= 12 && day != month) {
            *warning = "is ambiguous between day/month and month/day";
            return nullptr;
        }
    }
    int year = get_integer(parts, "year") + (strlen(field_text(parts, "year")) == 2 ? 2000 : 0);
    g_autoptr(GDateTime) time =
        g_date_time_new_utc(year, month, day, get_hour(parts), get_integer(parts, "minute"),
                            get_integer(parts, "second"));
    if (!time || year < 1970 || year > 2200)
        return nullptr;
    *warning = nullptr;
    int64_t seconds = g_date_time_to_unix(time) - (int64_t)get_zone_offset(parts, warning) * 60;
    return time_to_text(seconds * G_USEC_PER_SEC);
}
