#include "bench/cli/babelstream_csv.h"

#include "bench/cli/fields.h"
#include "bench/cli/named_regex.h"

#include <string.h>

// The first match applies. A null `key` stands for the column's name.
static struct {
    NamedRegex column;
    const char *object, *key;
} column_rules[] = {
    {{"^function$"}, nullptr, "kernel"},
    {{"^num_times$"}, nullptr, "repetitions"},
    {{"^n_elements$"}, nullptr, "elements"},
    {{"^min_runtime$"}, nullptr, "seconds"},
    {{"^max_runtime$"}, nullptr, "max_seconds"},
    {{"^(?:sizeof|runtime|precision|avg_runtime)$"}},
    {{"^(?:|index|unnamed_\\d+|column_?\\d+)$"}, nullptr, "row_index"},
    {{"^(?:device|model|compiler|flags|language)$"}, "stated"},
    {{"^(?:n|n_|num_|omp_num_)?threads$"}, "stated", "threads"},
    {{"^(?:host|hostname|node)$"}, "stated", "host"},
    {{"^(?:date|datetime|timestamp)$"}, "stated", "date"},
    {{"^(?:(?:run|rep|repeat|repetition|replicate|iter|iteration|trial|sample|round|job)"
      "(?:_?(?:id|no|number))?|id|file|notes?|remarks?|comments?)$"},
     "columns"},
    {{""}, "params"},
};

static char find_delimiter(const char *header)
{
    size_t counts[UCHAR_MAX + 1] = {};
    for (; *header; header++)
        counts[(unsigned char)*header]++;
    unsigned char delimiter = ',';
    for (const char *candidate = ";\t|"; *candidate; candidate++)
        if (counts[(unsigned char)*candidate] > counts[delimiter])
            delimiter = (unsigned char)*candidate;
    return (char)delimiter;
}

static GPtrArray *split_cells(const char *line, char delimiter)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    do {
        GString *cell = g_string_new(nullptr);
        for (bool quoted = false; *line && (quoted || *line != delimiter); line++) {
            if (*line != '"')
                g_string_append_c(cell, *line);
            else if (quoted && line[1] == '"')
                g_string_append_c(cell, *line++);
            else
                quoted = !quoted;
        }
        g_ptr_array_add(cells, g_strstrip(g_string_free(cell, FALSE)));
    } while (*line++);
    return cells;
}

// A spreadsheet that opened the file with another delimiter saves each line as one quoted cell.
static GPtrArray *split_line(const char *line, char delimiter)
{
    g_autoptr(GPtrArray) cells = split_cells(line, delimiter);
    return cells->len == 1 ? split_cells(cells->pdata[0], delimiter) : g_steal_pointer(&cells);
}

// "Unnamed: 0" becomes "unnamed_0".
static char *normalize_column_name(const char *name)
{
    static NamedRegex separator_regex = {"\\W+"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_regex_replace_literal(named_regex_compile(&separator_regex), lower, -1, 0, "_", 0,
                                   nullptr);
}

static void add_cell(json_t *row, const char *column, const char *cell)
{
    static NamedRegex rate_regex = {"^(?<is_maximum>max_)?(?<unit>[kmgt]i?b)(?:ytes)?_per_sec$"};
    g_autoptr(json_t) rate = named_regex_capture(&rate_regex, column);
    if (rate) {
        json_object_update(row, rate);
        field_set_text(row, "rate", cell);
        return;
    }
    size_t index = 0;
    while (!named_regex_matches(&column_rules[index].column, column))
        index++;
    const char *object = column_rules[index].object;
    const char *key = column_rules[index].key;
    field_set_text(object ? json_object_get(json_object_get(row, "settings"), object) : row,
                   key ? key : column, cell);
}

json_t *babelstream_parse_csv_row(const char *header, const char *row)
{
    char delimiter = find_delimiter(header);
    g_autoptr(GPtrArray) columns = split_line(header, delimiter);
    g_autoptr(GPtrArray) cells = split_line(row, delimiter);
    // A spreadsheet pads every line to its widest row.
    const GPtrArray *longer = columns->len > cells->len ? columns : cells;
    guint cell_count = MIN(columns->len, cells->len);
    for (guint i = cell_count; i < longer->len; i++)
        if (*(char *)longer->pdata[i])
            return nullptr;
    json_t *named = json_pack("{s{s{} s{} s{}}}", "settings", "stated", "columns", "params");
    for (guint i = 0; i < cell_count; i++) {
        g_autofree char *column = normalize_column_name(columns->pdata[i]);
        add_cell(named, column, cells->pdata[i]);
    }
    if (delimiter == ',' && !strchr(field_text(named, "rate"), ',') &&
        !strchr(field_text(named, "seconds"), ','))
        field_set_text(named, "decimal_marks", ".");
    return named;
}
