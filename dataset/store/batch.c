#include "dataset/store/batch.h"

#include <string.h>

#include "dataset/identity.h"
#include "dataset/reader.h"
#include "dataset/store/scratch.h"

void line_describe(Line *line, const json_t *record)
{
    uuid_from_text(value_string(record, "id"), &line->id);
    line->digest = value_digest(record);
    line->retraction = record_is_retraction(record);
    if (line->retraction)
        return;
    line->series = series_terms(record);
    line->context = context_terms(record);
    line->point = point_of(record);
}

void line_clear(Line *line)
{
    g_bytes_unref(line->series);
    g_bytes_unref(line->context);
}

uint64_t line_get_identity_digest(const Line *line)
{
    g_autoptr(json_t) record = json_loadb(line->text, line->length, 0, nullptr);
    return record_identity_digest(record);
}

bool line_conflict(const Line *line, GError **error)
{
    g_autofree char *id = uuid_to_text(&line->id);
    return dataset_fail(error, DATASET_CONFLICT, "line %zu: id: %s came before with other content",
                        line->number, id);
}

void batch_free(Batch *batch)
{
    g_array_unref(batch->lines);
    g_free(batch->joined);
    g_free(batch);
}

static bool add_line(Batch *batch, const char *text, size_t length, size_t number, GError **error)
{
    reader_trim(&text, &length);
    if (!length)
        return true;
    if (batch->lines->len == BATCH_MAX_RECORDS)
        return dataset_fail(error, DATASET_TOO_LARGE, "a request holds at most %d records",
                            BATCH_MAX_RECORDS);
    Scratch scratch;
    scratch_begin(&scratch);
    json_t *record = record_parse(text, length, error);
    bool sound = record;
    if (sound) {
        Line line = {.text = text, .length = length, .number = number};
        line_describe(&line, record);
        g_array_append_val(batch->lines, line);
    }
    scratch_end(&scratch, record);
    return sound;
}

/* Is this one JSON value, indented over several lines? */
static bool is_indented(const char *text, size_t length)
{
    reader_trim(&text, &length);
    if (length > RECORD_MAX_BYTES || !memchr(text, '\n', length))
        return false;
    g_autoptr(json_t) whole = json_loadb(text, length, 0, NULL);
    return whole;
}

/* Lines end as they do in a file, or an export could not be read back. */
static const char *line_end(const char *text, const char *end)
{
    while (text < end && *text != '\n' && *text != '\r')
        text++;
    return end - text > 1 && !memcmp(text, "\r\n", 2) ? text + 2 : text + (text < end);
}

static bool add_lines(Batch *batch, const char *text, size_t length, size_t *number, GError **error)
{
    *number = 1;
    if (is_indented(text, length)) {
        batch->joined = g_strdelimit(g_strndup(text, length), "\r\n", ' ');
        return add_line(batch, batch->joined, length, 1, error);
    }
    for (const char *end = text + length; text < end; ++*number) {
        const char *stop = line_end(text, end);
        if (!add_line(batch, text, (size_t)(stop - text), *number, error))
            return false;
        text = stop;
    }
    return true;
}

static bool mark_duplicates(Batch *batch, size_t *number, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(uuid_hash, uuid_equal);
    for (guint i = 0; i < batch->lines->len; i++) {
        Line *line = &g_array_index(batch->lines, Line, i);
        const Line *before = g_hash_table_lookup(seen, &line->id);
        if (before && before->digest != line->digest &&
            line_get_identity_digest(before) != line_get_identity_digest(line)) {
            *number = line->number;
            return line_conflict(line, error);
        }
        line->duplicate = before;
        g_hash_table_insert(seen, &line->id, line);
    }
    return true;
}

static bool fill(Batch *batch, const char *text, size_t length, size_t *number, GError **error)
{
    if (!add_lines(batch, text, length, number, error)) {
        g_prefix_error(error, "line %zu: ", *number);
        return false;
    }
    *number = 0;
    if (!batch->lines->len)
        return dataset_fail(error, DATASET_INVALID, "the request holds no record");
    return batch->lines->len == 1 || mark_duplicates(batch, number, error);
}

Batch *batch_parse(const char *text, size_t length, size_t *number, GError **error)
{
    Batch *batch = g_new0(Batch, 1);
    batch->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_array_set_clear_func(batch->lines, (GDestroyNotify)line_clear);
    if (fill(batch, text, length, number, error))
        return batch;
    batch_free(batch);
    return NULL;
}
