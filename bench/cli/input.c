#include "bench/cli/input.h"

#include "dataset/view.h"

#include <errno.h>
#include <string.h>

enum { MOST_REPORTED = 20 };

static bool read_lines(RecordReader *reader, const char *name, InputTaker take, void *data,
                       InputCounts *counts, GError **error)
{
    for (size_t others = 0;;) {
        g_autoptr(GError) problem = NULL;
        RecordLine line;
        switch (reader_next(reader, &line, &problem)) {
        case READ_RECORD:
            counts->records++;
            if (!take(name, &line, data, error))
                return false;
            break;
        case READ_DAMAGED:
            if (++counts->damaged <= MOST_REPORTED)
                cli_say_once("%s; that line is left out", problem->message);
            break;
        case READ_OTHER:
            others++;
            break;
        case READ_FAILED:
            return cli_fail(error, CLI_USAGE, "%s", problem->message);
        case READ_END:
            if (others)
                cli_say_once("%s: passed over %zu line(s) of other text", name, others);
            return true;
        }
    }
}

// Closes `file`, which is null if it could not be opened.
static bool read_file(FILE *file, const char *name, InputTaker take, void *data,
                      InputCounts *counts, GError **error)
{
    if (!file)
        return cli_fail(error, CLI_USAGE, "%s: %s", name, g_strerror(errno));
    RecordReader *reader = reader_new(file, name);
    bool read = read_lines(reader, name, take, data, counts, error);
    reader_free(reader);
    if (file != stdin)
        fclose(file);
    return read;
}

bool input_read(const char *path, InputTaker take, void *data, InputCounts *counts, GError **error)
{
    if (strcmp(path, "-") == 0)
        return read_file(stdin, "standard input", take, data, counts, error);
    return read_file(fopen(path, "re"), path, take, data, counts, error);
}

bool input_read_stream(FILE *file, const char *name, InputTaker take, void *data, GError **error)
{
    return read_file(file, name, take, data, &(InputCounts){0}, error);
}

bool input_read_all(char **paths, InputTaker take, void *data, InputCounts *counts, GError **error)
{
    for (char **path = paths; *path; path++)
        if (!input_read(*path, take, data, counts, error))
            return false;
    if (counts->damaged > MOST_REPORTED)
        cli_say("%zu lines in all are damaged", counts->damaged);
    g_autofree char *names = g_strjoinv(", ", paths);
    return counts->records ||
           cli_fail(error, CLI_USAGE, "%s: no records; expected JSON Lines", names);
}

static bool locate(bool added, const char *name, const RecordLine *line, GError **error)
{
    if (!added)
        g_prefix_error(error, "%s:%zu: ", name, line->number);
    return added;
}

bool input_add_to_view(const char *name, const RecordLine *line, void *view, GError **error)
{
    return locate(view_add(view, line->record, error), name, line, error);
}

bool input_add_baseline(const char *name, const RecordLine *line, void *view, GError **error)
{
    return locate(view_add_baseline(view, line->record, error), name, line, error);
}
