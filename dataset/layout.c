#include "dataset/layout.h"

#include <math.h>
#include <string.h>

static const json_t *value_in(const json_t *rows, size_t row, const Column *column)
{
    return value_at(json_array_get(rows, row), column->name);
}

static GPtrArray *texts_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Control characters would let a label drive the terminal. */
static void append_printable(GString *text, const json_t *value)
{
    g_autoptr(GString) raw = g_string_new(NULL);
    value_append_text(raw, value);
    for (const char *at = raw->str; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(text, g_unichar_isprint(letter) ? letter : ' ');
    }
}

/* Four significant digits, or three below 1, so that ratios either side of 1 line up. */
static void append_figure(GString *text, double number, bool percent)
{
    static const char *const formats[] = {"%.0f", "%.1f", "%.2f", "%.3f", "%.4f", "%.5f", "%.6f"};
    double size = fabs(number);
    int decimals = size > 0 ? (size < 1 ? 2 : 3) - (int)floor(log10(size)) : 0;
    const char *format = decimals < (int)G_N_ELEMENTS(formats) ? formats[MAX(decimals, 0)] : "%.3g";
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (percent)
        g_ascii_formatd(digits, sizeof digits, "%.1f", 100 * number);
    else
        g_ascii_formatd(digits, sizeof digits, size < 1e15 ? format : "%.4g", number);
    g_string_append(text, digits);
    g_string_append(text, percent ? "%" : "");
}

static char *cell_text(const json_t *rows, size_t row, const Column *column)
{
    GString *text = g_string_new(NULL);
    const json_t *value = value_in(rows, row, column);
    bool figure = column->role == COLUMN_FIGURE || column->role == COLUMN_PERCENT;
    if (value && column->role == COLUMN_LOW) {
        append_figure(text, json_number_value(value), false);
        g_string_append(text, " - ");
        append_figure(text, json_number_value(value_in(rows, row, column + 1)), false);
    } else if (figure && json_is_real(value)) {
        append_figure(text, json_real_value(value), column->role == COLUMN_PERCENT);
    } else {
        append_printable(text, value);
    }
    if (column[1].name && column[1].role == COLUMN_APPENDED && value_in(rows, row, column + 1)) {
        g_string_append(text, text->len ? ", " : "");
        append_printable(text, value_in(rows, row, column + 1));
    }
    return g_string_free(text, FALSE);
}

static ShownColumn column_new(const json_t *rows, const Column *column)
{
    ShownColumn shown = {texts_new(), false};
    g_ptr_array_add(shown.cells, g_strdup(column->label ? column->label : column->name));
    for (size_t row = 0; row < json_array_size(rows); row++) {
        g_ptr_array_add(shown.cells, cell_text(rows, row, column));
        shown.numeric |= json_is_number(value_in(rows, row, column));
    }
    return shown;
}

static void column_clear(void *shown)
{
    g_ptr_array_unref(((ShownColumn *)shown)->cells);
}

/* The text that every row has, or NULL. */
static const char *common_text(const GPtrArray *cells, bool ignoring_gaps)
{
    const char *common = NULL;
    for (guint i = 1; i < cells->len; i++) {
        const char *text = cells->pdata[i];
        if (ignoring_gaps && !*text)
            continue;
        if (common && strcmp(common, text) != 0)
            return NULL;
        common = text;
    }
    return common ? common : "";
}

/* Splits classes of rows by one more column. True if that tells more rows apart. */
static bool refine(guint *classes, const json_t *rows, const Column *column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint before = 0;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        g_autofree char *text = cell_text(rows, row, column);
        char *key = g_strdup_printf("%u %s", classes[row], text);
        before = MAX(before, classes[row]);
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));
        classes[row] = known ? known : g_hash_table_size(seen) + 1;
        g_hash_table_insert(seen, key, GUINT_TO_POINTER(classes[row]));
    }
    return g_hash_table_size(seen) > MAX(before, 1);
}

static bool is_figure(const Column *column)
{
    return column->role >= COLUMN_FIGURE && column->role <= COLUMN_LOW;
}

/* Keys that stand after the first figure describe the figures, and do not name the row. */
static void place_columns(Layout *layout, const json_t *rows, const Column *columns)
{
    g_autofree guint *classes = g_new0(guint, json_array_size(rows));
    for (const Column *column = columns; column->name && !is_figure(column); column++) {
        if (column->role == COLUMN_KEY)
            refine(classes, rows, column);
    }
    bool past_figures = false;
    for (const Column *column = columns; column->name; column++) {
        past_figures |= is_figure(column);
        if (column->role > COLUMN_LOW ||
            (column->role == COLUMN_DETAIL && !refine(classes, rows, column)))
            continue;
        ShownColumn shown = column_new(rows, column);
        const char *common = common_text(shown.cells, past_figures);
        if (!common || (*common && is_figure(column))) {
            g_array_append_val(layout->columns, shown);
            continue;
        }
        if (*common && !g_ptr_array_find_with_equal_func(layout->title, common, g_str_equal, NULL))
            g_ptr_array_add(column->role == COLUMN_SECTION ? layout->title : layout->shared,
                            column->label ? g_strjoin(" ", column->label, common, NULL)
                                          : g_strdup(common));
        column_clear(&shown);
    }
}

static char *note_text(const json_t *rows, size_t row, const Column *columns)
{
    GString *note = g_string_new(NULL);
    for (const Column *column = columns; column->name; column++) {
        const json_t *value = column->role == COLUMN_NOTE ? value_in(rows, row, column) : NULL;
        if (!value || (json_is_integer(value) && !json_integer_value(value)))
            continue;
        g_string_append(note, note->len ? "; " : "");
        if (column->label)
            g_string_append_printf(note, "%s: ", column->label);
        append_printable(note, value);
    }
    return g_string_free(note, FALSE);
}

static void place_notes(Layout *layout, const json_t *rows, const Column *columns)
{
    g_autoptr(GPtrArray) notes = texts_new();
    g_ptr_array_add(notes, g_strdup(""));
    for (size_t row = 0; row < json_array_size(rows); row++)
        g_ptr_array_add(notes, note_text(rows, row, columns));
    const char *common = common_text(notes, false);
    if (common) {
        if (*common)
            g_ptr_array_add(layout->notes, g_strdup(common));
        return;
    }
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    ShownColumn shown = {texts_new(), false};
    for (guint i = 0; i < notes->len; i++) {
        char *note = notes->pdata[i], *mark = g_hash_table_lookup(marks, note);
        if (*note && !mark) {
            mark = g_strdup_printf("(%u)", layout->notes->len + 1);
            g_hash_table_insert(marks, note, mark);
            g_ptr_array_add(layout->notes, g_strjoin(" ", mark, note, NULL));
        }
        g_ptr_array_add(shown.cells, g_strdup(mark ? mark : ""));
    }
    g_array_append_val(layout->columns, shown);
}

bool layout_same_section(const Column *columns, const json_t *a, const json_t *b)
{
    for (const Column *column = columns; column->name; column++) {
        if (column->role == COLUMN_SECTION &&
            g_strcmp0(value_string(a, column->name), value_string(b, column->name)))
            return false;
    }
    return true;
}

Layout *layout_new(const Column *columns, const json_t *rows)
{
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){texts_new(), texts_new(), texts_new(),
                       g_array_new(FALSE, FALSE, sizeof(ShownColumn))};
    g_array_set_clear_func(layout->columns, column_clear);
    place_columns(layout, rows, columns);
    place_notes(layout, rows, columns);
    return layout;
}

void layout_free(Layout *layout)
{
    g_ptr_array_unref(layout->title);
    g_ptr_array_unref(layout->shared);
    g_ptr_array_unref(layout->notes);
    g_array_unref(layout->columns);
    g_free(layout);
}
