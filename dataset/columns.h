#pragma once

/* What a table for people does with a column. CSV and JSON hold every column. */
typedef enum {
    COLUMN_SECTION,  /* starts a new table when it changes */
    COLUMN_KEY,      /* moves to the heading when all rows agree */
    COLUMN_DETAIL,   /* shown only to tell rows apart */
    COLUMN_FIGURE,   /* always shown, unless it is empty */
    COLUMN_PERCENT,  /* a figure that is a fraction */
    COLUMN_LOW,      /* shown with the next column, as an interval */
    COLUMN_APPENDED, /* shown at the end of the column before it */
    COLUMN_NOTE,     /* becomes a footnote */
    COLUMN_HIDDEN,
} ColumnRole;

/* A list of columns ends with a NULL name. */
typedef struct {
    const char *name;
    ColumnRole role;
    const char *label; /* for people; a key that has one keeps it in a heading */
} Column;
