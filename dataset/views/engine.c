#include "dataset/views/engine.h"

#include <stdlib.h>
#include <string.h>

#include "dataset/views/screening.h"

/* Breaks ties by every other field, so that the order of the input never shows. */
static int by_fields(const void *a, const void *b, void *fields)
{
    const Series *x = *(Series *const *)a, *y = *(Series *const *)b;
    int order = series_order(x, y, *(FieldSet *)fields);
    return order ? order : series_order(x, y, ~(FieldSet)0);
}

static void sort_span(Span span, FieldSet fields)
{
    if (span.count > 1)
        qsort_r(span.series, span.count, sizeof(Series *), by_fields, &fields);
}

/* The series from `start` on that agree with it. */
static Span leading_part(Span span, size_t start, FieldSet fields)
{
    Span part = {span.series + start, 1};
    while (start + part.count < span.count &&
           !series_order(part.series[0], part.series[part.count], fields))
        part.count++;
    return part;
}

GArray *span_split(Span span, FieldSet fields)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Span));
    sort_span(span, fields);
    for (size_t start = 0; start < span.count;) {
        Span part = leading_part(span, start, fields);
        g_array_append_val(parts, part);
        start += part.count;
    }
    return parts;
}

/* Replaces a series by one for each of its split texts. */
static void split_series(View *view, const Series *whole, GPtrArray *block)
{
    g_autoptr(GHashTable) parts = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < whole->points->len; i++) {
        char *text = whole->split_texts->pdata[i];
        Series *part = g_hash_table_lookup(parts, text);
        if (!part) {
            part = g_memdup2(whole, sizeof *whole);
            part->field[FIELD_SPLIT] = text;
            part->points = g_array_new(FALSE, FALSE, sizeof(Point));
            part->split_texts = nullptr;
            g_hash_table_insert(parts, text, part);
            g_ptr_array_add(view->split_series, part);
            g_ptr_array_add(block, part);
        }
        g_array_append_val(part->points, g_array_index(whole->points, Point, i));
    }
}

static void remove_retracted(const View *view, Series *series)
{
    Point *points = (Point *)series->points->data;
    guint kept = 0;
    for (guint i = 0; i < series->points->len; i++) {
        if (!retractions_reason(view->retractions, &points[i].run))
            points[kept++] = points[i];
    }
    g_array_set_size(series->points, kept);
}

/* Adds the series to `block` with its points, or else its parts if the view splits it. */
static bool load_series(View *view, Series *series, GPtrArray *block)
{
    if (view->source.load) {
        series->points = g_array_new(FALSE, FALSE, sizeof(Point));
        if (!view->source.load(view->source.data, series, series->points))
            return false;
    }
    if (!series->split_texts) {
        g_ptr_array_add(block, series);
        return true;
    }
    split_series(view, series, block);
    g_clear_pointer(&series->points, g_array_unref);
    g_clear_pointer(&series->split_texts, g_ptr_array_unref);
    return true;
}

/* Moves the series that have points to the front, and returns them. */
static Span select_filled(Span span)
{
    Span filled = {span.series, 0};
    for (size_t i = 0; i < span.count; i++) {
        Series *series = span.series[i];
        if (!series->points->len)
            continue;
        span.series[i] = span.series[filled.count];
        span.series[filled.count++] = series;
    }
    return filled;
}

static bool add_block_rows(View *view, Span unloaded)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    for (size_t i = 0; i < unloaded.count; i++) {
        if (!load_series(view, unloaded.series[i], loaded))
            return false;
    }
    for (guint i = 0; i < loaded->len; i++)
        remove_retracted(view, loaded->pdata[i]);
    Span span = select_filled((Span){(Series **)loaded->pdata, loaded->len});
    screen_records(span);
    g_autoptr(GArray) blocks = span_split(select_filled(span), view->type->block | view->split);
    for (guint i = 0; i < blocks->len; i++)
        view->type->rows(view, span_at(blocks, i));
    for (guint i = 0; i < loaded->len; i++)
        g_clear_pointer(&((Series *)loaded->pdata[i])->points, g_array_unref);
    return true;
}

json_t *view_next(View *view)
{
    Span all = {(Series **)view->series->pdata, view->series->len};
    FieldSet fields = view->type->block & ~INFERRED_FIELDS;
    if (!view->sorted)
        sort_span(all, fields);
    view->sorted = true;

    while (g_queue_is_empty(&view->rows)) {
        if (view->type->deferred_row && view->type->deferred_row(view))
            continue;
        if (view->next_series == all.count)
            break;
        Span block = leading_part(all, view->next_series, fields);
        view->next_series += (guint)block.count;
        if (!add_block_rows(view, block))
            return NULL;
    }
    if (g_queue_is_empty(&view->rows) && !view->finished) {
        view->finished = true;
        if (view->type->finish)
            view->type->finish(view);
    }
    return g_queue_pop_head(&view->rows);
}

json_t *view_add_row(View *view)
{
    while (view->emit_row && !g_queue_is_empty(&view->rows)) {
        g_autoptr(json_t) complete = g_queue_pop_head(&view->rows);
        view->emit_row(view->emit_data, complete);
    }
    json_t *row = json_object();
    for (const Column *column = view->type->columns; column->name; column++)
        json_object_set_new_nocheck(row, column->name, json_null());
    g_queue_push_tail(&view->rows, row);
    return row;
}
