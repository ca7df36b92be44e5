/* A results file, through the reader, every view and every format. */
#include "dataset/format.h"
#include "dataset/reader.h"
#include "dataset/view.h"

static GPtrArray *read_records(const uint8_t *bytes, size_t length)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    FILE *file = fmemopen((void *)bytes, length, "r");
    g_autoptr(RecordReader) reader = reader_new(file, "input");
    for (ReadResult result = READ_RECORD; result != READ_END && result != READ_FAILED;) {
        g_autoptr(GError) error = NULL;
        RecordLine line;
        result = reader_next(reader, &line, &error);
        g_assert(!error == (result == READ_RECORD || result == READ_END));
        if (result == READ_RECORD)
            g_ptr_array_add(records, json_incref(line.record));
    }
    fclose(file);
    return records;
}

static void show(const char *name, const GPtrArray *records)
{
    g_autoptr(View) view = view_new(name, NULL);
    if (records->len)
        view_add_baseline(view, records->pdata[0], NULL);
    for (guint i = 0; i < records->len; i++)
        view_add(view, records->pdata[i], NULL);
    g_autoptr(json_t) rows = view_rows(view);
    for (Format format = FORMAT_TABLE; format <= FORMAT_MARKDOWN; format++) {
        g_autoptr(GString) text = g_string_new(NULL);
        format_rows(text, format, view_columns(view), rows);
        g_assert(g_utf8_validate_len(text->str, text->len, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    g_autoptr(GPtrArray) records = read_records(bytes, length);
    size_t count = 0;
    while (view_name_at(count, NULL))
        count++;
    show(view_name_at(length % count, NULL), records);
    return 0;
}
