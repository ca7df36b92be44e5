// Numbers as programs and spreadsheets print them, in any locale.
#pragma once

typedef struct {
    double value;
    double resolution; // of the last digit: 0.01 for "1.50", and 100 for "1.2e3"
} PrintedNumber;

// Reads UTF-8 `text` with `decimal_mark`, which is '.' or ','. Digits may be grouped with the other
// mark, a space, an apostrophe or an underscore, and the exponent may be Fortran's.
[[nodiscard]] bool printed_number_parse(const char *text, char decimal_mark, PrintedNumber *number);

// Rounds to significant decimal digits. With DBL_DIG, it removes the error of a change of unit.
[[nodiscard]] double round_to_digits(double value, int digit_count);
