// Dates as `date`, other tools and spreadsheets print them.
#pragma once

// Returns the UTF-8 `text` as an RFC 3339 time in UTC, or null if it is unreadable or ambiguous.
// `*warning` is set to the cause, or to an assumption about the time zone, and otherwise to null.
// A warning is a static predicate, such as "has no time zone".
[[nodiscard]] char *log_date_parse(const char *text, const char **warning);
