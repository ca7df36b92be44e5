#include "bench/cli/external_output.h"

#include "bench/cli/definition.h"
#include "bench/cli/fields.h"
#include "bench/cli/printed_number.h"

#include <float.h>
#include <math.h>
#include <string.h>

constexpr size_t MAX_QUOTED_BYTES = 200;

// Sets `error` if PCRE gave up, which must not pass for "no match". The match holds the regex.
static GMatchInfo *search_output(const char *pattern, const char *output, GError **error)
{
    g_autoptr(GRegex) regex = definition_compile(pattern, error);
    g_autoptr(GMatchInfo) match = nullptr;
    return regex && g_regex_match_full(regex, output, -1, 0, 0, &match, error)
               ? g_steal_pointer(&match)
               : nullptr;
}

static char *quote_line(const char *text)
{
    return g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\r\n"), MAX_QUOTED_BYTES));
}

static char *expand_pattern(const json_t *object, const char *key, const json_t *request)
{
    return definition_expand(field_text(object, key), request, true);
}

char *external_check_output(const json_t *definition, const json_t *request, const char *output)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *failure_pattern = expand_pattern(definition, "failure", request);
    g_autoptr(GMatchInfo) failure =
        *failure_pattern ? search_output(failure_pattern, output, &error) : nullptr;
    int start;
    if (failure && g_match_info_fetch_pos(failure, 0, &start, nullptr)) {
        g_autofree char *line = quote_line(output + start);
        return g_strdup_printf("printed '%s'", line);
    }
    g_autofree char *pattern = expand_pattern(definition, "success", request);
    g_autoptr(GMatchInfo) success = error ? nullptr : search_output(pattern, output, &error);
    if (error)
        return g_strconcat("gave output that could not be searched: ", error->message, nullptr);
    return success ? nullptr : g_strdup_printf("did not print the success pattern '%s'", pattern);
}

// Offsets in the output.
typedef struct {
    int start, end;             // of the group; negative if it took no part
    int match_start, match_end; // of the whole pattern
} Capture;

static bool find_capture(const char *pattern, const char *selection, const char *output,
                         Capture *capture, GError **error)
{
    g_autoptr(GMatchInfo) match = search_output(pattern, output, error);
    if (!match)
        return !*error && cli_fail(error, CLI_FAILED, "nothing matches '%s'", pattern);
    for (;;) {
        *capture = (Capture){-1, -1};
        g_match_info_fetch_pos(match, 1, &capture->start, &capture->end);
        g_match_info_fetch_pos(match, 0, &capture->match_start, &capture->match_end);
        if (!strcmp(selection, "first") || !g_match_info_next(match, error))
            return !*error;
        if (strcmp(selection, "last") != 0)
            return cli_fail(error, CLI_FAILED,
                            "'%s' matches more than once; add 'match: first' or 'match: last'",
                            pattern);
    }
}

// Without a `decimal` key, a point is decimal wherever it can be, as in the C locale. A comma is
// read only where it has one meaning. Returns null, or why `text` is not a value.
static const char *parse_value(const char *text, const char *decimal, double *value)
{
    PrintedNumber with_point = {}, with_comma = {};
    bool fits_point = strcmp(decimal, "comma") != 0 && printed_number_parse(text, '.', &with_point);
    bool fits_comma = strcmp(decimal, "point") != 0 && printed_number_parse(text, ',', &with_comma);
    *value = fits_point ? with_point.value : fits_comma ? with_comma.value : 0;
    if (fits_point && fits_comma && strchr(text, ','))
        return "whose comma is ambiguous; add 'decimal: point' if it separates thousands, or else "
               "'decimal: comma'";
    return *value > 0 ? nullptr : "which is no number above 0";
}

// Returns the longer number of which the group took only a part, as ([\d.]+) does of 1.5e+03, or
// null. Characters that the pattern matches outside its group are left out on purpose.
static char *find_truncated_number(const char *output, Capture capture, const char *decimal,
                                   double value)
{
    int start = capture.start, end = capture.end;
    while (capture.start == capture.match_start && start > 0 &&
           strchr("0123456789.,", output[start - 1]))
        start--;
    if (capture.end == capture.match_end)
        end += (int)strspn(output + end, "0123456789.,eEdD+-");
    while (end > capture.end && !g_ascii_isdigit(output[end - 1]))
        end--;
    while (start < capture.start && !g_ascii_isdigit(output[start]))
        start++;
    g_autofree char *text = g_strstrip(g_strndup(output + start, (size_t)(end - start)));
    double complete;
    parse_value(text, decimal, &complete);
    return complete > 0 && fabs(complete - value) > value * 1e-3 ? g_steal_pointer(&text) : nullptr;
}

static bool read_figure(const json_t *figure, const json_t *request, const char *decimal,
                        const char *output, double *value, GError **error)
{
    g_autofree char *pattern = expand_pattern(figure, "pattern", request);
    Capture capture = {};
    if (!find_capture(pattern, field_text(figure, "match"), output, &capture, error))
        return false;
    g_autofree char *text = g_strstrip(
        g_utf8_make_valid(output + MAX(capture.start, 0), MAX(capture.end - capture.start, 0)));
    g_autofree char *quoted = quote_line(text);
    const char *problem = parse_value(text, decimal, value);
    if (problem)
        return cli_fail(error, CLI_FAILED, "'%s' finds '%s', %s", pattern, quoted, problem);
    g_autofree char *complete = find_truncated_number(output, capture, decimal, *value);
    return !complete ||
           cli_fail(error, CLI_FAILED, "'%s' finds '%s', which is only a part of the number %.200s",
                    pattern, quoted, complete);
}

json_t *external_read_result(const json_t *definition, const json_t *request, const char *kernel,
                             const char *output)
{
    const json_t *figure = json_object_get(json_object_get(definition, "figures"), kernel);
    g_autoptr(GError) error = nullptr;
    double value = 0;
    if (!read_figure(figure, request, field_text(definition, "decimal"), output, &value, &error))
        return json_pack("{ss ss}", "status", "failed", "reason", error->message);
    const json_t *scale = json_object_get(figure, "scale");
    if (scale)
        value = round_to_digits(value * json_number_value(scale), DBL_DIG);
    const char *method = value_string(definition, "check");
    return json_pack("{ss so sO* s{ss sn}}", "status", "ok", "value", value_from_number(value),
                     "better", json_object_get(figure, "better"), "check", "method",
                     method ? method : "unknown", "detects_lost_term");
}
