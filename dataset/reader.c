#include "dataset/reader.h"

#include <errno.h>
#include <string.h>

#include "dataset/log_prefix.h"

enum {
    /* The longest record with its prefixes and line end, and a byte to detect a longer line. */
    LINE_ROOM = RECORD_MAX_BYTES + LOG_PREFIX_MAX_BYTES + 8,
    CHUNK_BYTES = 32 * 1024,
    CHUNK_LINES = 1024,
    MAX_CHUNKS = 4,
};

/* Parsing is most of the work, so other threads parse the chunks after the one being given out. */
typedef struct {
    GArray *lines;
    GPtrArray *records, *errors; /* of each line, one of them NULL */
    GThread *thread;
    char text[CHUNK_BYTES + LINE_ROOM];
} Chunk;

struct RecordReader {
    FILE *file;
    char *name;
    size_t number;
    bool ended;
    int fault;    /* the errno that ended it */
    GQueue ahead; /* of chunks; the first is being given out */
    guint next;
};

static void free_error(void *error)
{
    g_clear_error(&(GError *){error});
}

static Chunk *chunk_new(void)
{
    Chunk *chunk = g_new(Chunk, 1);
    chunk->lines = g_array_new(FALSE, FALSE, sizeof(RecordLine));
    chunk->records = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    chunk->errors = g_ptr_array_new_with_free_func(free_error);
    chunk->thread = NULL;
    return chunk;
}

static void chunk_free(void *data)
{
    Chunk *chunk = data;
    g_clear_pointer(&chunk->thread, g_thread_join);
    g_array_unref(chunk->lines);
    g_ptr_array_unref(chunk->records);
    g_ptr_array_unref(chunk->errors);
    g_free(chunk);
}

/* Also frees what the chunk held before, which is a good part of the work. */
static void *chunk_parse(void *data)
{
    Chunk *chunk = data;
    g_ptr_array_set_size(chunk->records, 0);
    g_ptr_array_set_size(chunk->errors, 0);
    for (guint i = 0; i < chunk->lines->len; i++) {
        RecordLine *line = &g_array_index(chunk->lines, RecordLine, i);
        GError *error = NULL;
        line->record = record_parse(line->text, line->length, &error);
        g_ptr_array_add(chunk->records, line->record);
        g_ptr_array_add(chunk->errors, error);
    }
    return NULL;
}

RecordReader *reader_new(FILE *file, const char *name)
{
    return g_memdup2(&(RecordReader){.file = file, .name = g_strdup(name)}, sizeof(RecordReader));
}

void reader_free(RecordReader *reader)
{
    g_queue_clear_full(&reader->ahead, chunk_free);
    g_free(reader->name);
    g_free(reader);
}

void reader_trim(const char **text, size_t *length)
{
    const char *start = *text, *end = start + *length;
    if (*length >= 3 && !memcmp(start, "\xef\xbb\xbf", 3))
        start += 3;
    while (start < end && g_ascii_isspace(*start))
        start++;
    while (start < end && g_ascii_isspace(end[-1]))
        end--;
    *text = start;
    *length = (size_t)(end - start);
}

static bool has_schema_key(const RecordLine *line)
{
    return memmem(line->text, line->length, "\"schema\"", strlen("\"schema\""));
}

/* mpirun repeats its tag after every 4096 bytes of a line. Returns the length without repeats. */
static size_t remove_repeated_tags(char *text, size_t length, const char *tag, size_t tag_length)
{
    char *end = text + length;
    for (char *repeat = text; (repeat = memmem(repeat, (size_t)(end - repeat), tag, tag_length));) {
        end -= tag_length;
        memmove(repeat, repeat + tag_length, (size_t)(end - repeat));
    }
    return (size_t)(end - text);
}

/* Leaves other lines whole, so that an error's column counts from the start of the line. */
static void skip_log_prefix(RecordLine *line)
{
    if (!line->length || line->text[0] == '{' || !has_schema_key(line))
        return;
    size_t prefix_length = log_prefix_parse(line->text, line->length, nullptr, nullptr);
    RecordLine body = *line;
    body.text += prefix_length;
    body.length -= prefix_length;
    reader_trim(&body.text, &body.length);
    if (!body.length || body.text[0] != '{')
        return;
    if (memmem(line->text, prefix_length, "<stdout>:", strlen("<stdout>:")))
        body.length =
            remove_repeated_tags((char *)body.text, body.length, line->text, prefix_length);
    *line = body;
}

/* Unlike getline, never holds more than one record, whatever the file. Gives the bytes it used. */
static size_t read_line(RecordReader *reader, char *room, RecordLine *line)
{
    FILE *file = reader->file;
    size_t length = 0;
    int byte;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        if (length < LINE_ROOM)
            room[length++] = (char)byte;
    }
    int next = byte == '\r' ? getc_unlocked(file) : '\n';
    if (next != '\n')
        ungetc(next, file);
    *line = (RecordLine){.text = room, .length = length, .number = ++reader->number};
    reader_trim(&line->text, &line->length);
    skip_log_prefix(line);
    if (length == LINE_ROOM)
        *line = (RecordLine){.text = room, .length = length, .number = line->number};
    reader->fault = ferror(file) ? errno : 0;
    reader->ended = byte == EOF || reader->fault;
    return length;
}

/* `offbench gpu-check` writes these entries between its records; see docs/gpu-check.md. */
static bool is_gpu_check_entry(const RecordLine *line)
{
    static const char prefix[] = "{\"gpu_check\":";
    return line->length >= strlen(prefix) && !memcmp(line->text, prefix, strlen(prefix));
}

static void read_chunk(RecordReader *reader, Chunk *chunk)
{
    g_array_set_size(chunk->lines, 0);
    for (size_t used = 0;
         !reader->ended && used < CHUNK_BYTES && chunk->lines->len < CHUNK_LINES;) {
        RecordLine line;
        used += read_line(reader, chunk->text + used, &line);
        if (line.length && !reader->fault && !is_gpu_check_entry(&line))
            g_array_append_val(chunk->lines, line);
    }
    chunk->thread = reader->ended ? NULL : g_thread_try_new("parser", chunk_parse, chunk, NULL);
    if (!chunk->thread)
        chunk_parse(chunk);
    g_queue_push_tail(&reader->ahead, chunk);
}

/* The chunk that has the next line, or NULL. */
static Chunk *next_chunk(RecordReader *reader)
{
    while (!reader->ended && reader->ahead.length < MAX_CHUNKS)
        read_chunk(reader, chunk_new());
    Chunk *chunk;
    while ((chunk = g_queue_peek_head(&reader->ahead)) && reader->next == chunk->lines->len) {
        g_clear_pointer(&chunk->thread, g_thread_join);
        g_queue_pop_head(&reader->ahead);
        reader->next = 0;
        if (reader->ended)
            chunk_free(chunk);
        else
            read_chunk(reader, chunk);
    }
    if (chunk)
        g_clear_pointer(&chunk->thread, g_thread_join);
    return chunk;
}

static ReadResult kind_of_fault(const RecordLine *line)
{
    if (line->number == 1 && is_utf16(line->text, line->length))
        return READ_FAILED;
    /* A record after an unknown prefix must be reported, not skipped as other text. */
    bool record_like =
        line->length > RECORD_MAX_BYTES || line->text[0] == '{' || has_schema_key(line);
    return record_like ? READ_DAMAGED : READ_OTHER;
}

ReadResult reader_next(RecordReader *reader, RecordLine *line, GError **error)
{
    Chunk *chunk = next_chunk(reader);
    if (!chunk && !reader->fault)
        return READ_END;
    if (!chunk) {
        dataset_fail(error, DATASET_UNAVAILABLE, "%s:%zu: %s", reader->name, reader->number,
                     g_strerror(reader->fault));
        return READ_FAILED;
    }
    guint index = reader->next++;
    *line = g_array_index(chunk->lines, RecordLine, index);
    if (line->record)
        return READ_RECORD;
    g_propagate_prefixed_error(error, g_steal_pointer(&chunk->errors->pdata[index]),
                               "%s:%zu: ", reader->name, line->number);
    return kind_of_fault(line);
}
