#include "bench/cli/printed_number.h"

#include "bench/cli/fields.h"
#include "bench/cli/named_regex.h"

#include <math.h>
#include <string.h>

// Groups have three digits, or in India two before the last. Fortran omits the letter of an
// exponent that has three digits.
#define NUMBER_PATTERN(decimal_mark, group_mark)                                                   \
    "^(?<sign>[-+])?(?=" decimal_mark "?[0-9])"                                                    \
    "(?<integer>[0-9]*|[1-9][0-9]{0,2}([" group_mark "'_\\h\\x{2019}])(?:[0-9]{3}\\g-1)*[0-9]{3}|" \
    "[1-9][0-9]?(?:" group_mark "[0-9]{2})+" group_mark "[0-9]{3})"                                \
    "(?:" decimal_mark "(?<fraction>[0-9]*)(?:(?<exponent>[-+][0-9]{3})\\z)?)?"                    \
    "(?:[ed](?<exponent>[-+]?[0-9]{1,3}))?\\z"

bool printed_number_parse(const char *text, char decimal_mark, PrintedNumber *number)
{
    static NamedRegex point_regex = {NUMBER_PATTERN("\\.", ",")};
    static NamedRegex comma_regex = {NUMBER_PATTERN(",", "\\.")};
    g_autoptr(json_t) parts =
        named_regex_capture(decimal_mark == '.' ? &point_regex : &comma_regex, text);
    if (!parts)
        return false;
    g_autoptr(GString) plain = g_string_new(field_text(parts, "sign"));
    for (const char *digit = field_text(parts, "integer"); *digit; digit++)
        if (g_ascii_isdigit(*digit))
            g_string_append_c(plain, *digit);
    const char *fraction = field_text(parts, "fraction");
    int exponent =
        (int)g_ascii_strtoll(field_text(parts, "exponent"), nullptr, 10) - (int)strlen(fraction);
    g_string_append_printf(plain, "%se%d", fraction, exponent);
    *number = (PrintedNumber){g_ascii_strtod(plain->str, nullptr), pow(10, exponent)};
    return isfinite(number->value);
}

double round_to_digits(double value, int digit_count)
{
    g_autofree char *text = g_strdup_printf("%.*g", digit_count, value);
    return g_ascii_strtod(text, nullptr);
}
