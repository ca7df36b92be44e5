#include "bench/cli/number.h"

#include <glib.h>
#include <math.h>
#include <stdckdint.h>
#include <string.h>

#define DIGITS "(0|[1-9][0-9]*(?:_[0-9]+)*)"

// Appends decimal digits to `value`.
static bool append_digits(const char *digits, int64_t *value)
{
    for (; *digits; digits++)
        if (*digits != '_' && (ckd_mul(value, *value, 10) || ckd_add(value, *value, *digits - '0')))
            return false;
    return true;
}

static bool scale(int64_t *value, int64_t base, int64_t exponent)
{
    for (; exponent > 0; exponent--)
        if (ckd_mul(value, *value, base))
            return false;
    for (; exponent < 0; exponent++) {
        if (*value % base)
            return false;
        *value /= base;
    }
    return true;
}

bool number_parse_whole(const char *text, int64_t *value)
{
    static GRegex *form;
    if (!form)
        form = g_regex_new("^" DIGITS "(?:(?:\\.([0-9]+))?e\\+?([0-9]{1,2})|\\^([0-9]{1,2}))?\\z",
                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return false;
    enum { WHOLE = 1, FRACTION, EXPONENT, POWER };
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    int last = g_match_info_get_match_count(match) - 1;
    int64_t digits = 0;
    int64_t exponent = 0;
    if (!append_digits(parts[WHOLE], &digits))
        return false;
    *value = last == POWER ? 1 : digits;
    if (last == WHOLE)
        return true;
    append_digits(parts[last], &exponent);
    if (last == POWER)
        return scale(value, digits, exponent);
    return append_digits(parts[FRACTION], value) &&
           scale(value, 10, exponent - (int64_t)strlen(parts[FRACTION]));
}

bool number_parse_real(const char *text, double *value)
{
    int64_t whole;
    if (number_parse_whole(text, &whole)) {
        *value = (double)whole;
        return true;
    }
    char *end;
    *value = g_ascii_strtod(text, &end);
    return *text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}
