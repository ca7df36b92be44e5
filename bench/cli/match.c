// `offbench match`: applies an external benchmark's patterns to a saved log.
#include "bench/cli/commands.h"
#include "bench/cli/external_output.h"
#include "bench/cli/fields.h"
#include "bench/cli/number.h"
#include "bench/cli/suite.h"

#include <string.h>

constexpr size_t MAX_LOG_BYTES = 64 << 20;

// `name` may be null if the suite defines one benchmark.
static json_t *find_definition(const Suite *suite, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *key;
    json_t *definition;
    json_object_foreach (suite->external, key, definition) {
        if (name ? !g_ascii_strcasecmp(key, name) : json_object_size(suite->external) == 1)
            return definition;
        cli_add_name(names, key);
    }
    g_autofree char *choices = cli_join(names);
    cli_fail(error, CLI_USAGE, "--benchmark: expected one of the suite's external benchmarks: %s",
             choices);
    return nullptr;
}

static bool set_parameter(json_t *params, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2 || !json_object_get(params, parts[0]))
        return cli_fail(error, CLI_USAGE,
                        "--set %s: expected KEY=VALUE, where KEY is a parameter of the benchmark",
                        assignment);
    field_set_text(params, parts[0], parts[1]);
    return true;
}

// The values of the placeholders, as a job with these options would have them.
static json_t *create_request(const json_t *definition, const char *size_text, int ranks,
                              char **assignments, GError **error)
{
    g_autoptr(json_t) params = json_object();
    const char *name;
    json_t *parameter;
    json_object_foreach (json_object_get(definition, "parameters"), name, parameter)
        json_object_set(params, name, json_object_get(parameter, "default"));
    for (; assignments && *assignments; assignments++)
        if (!set_parameter(params, *assignments, error))
            return nullptr;
    int64_t size = field_whole(definition, "size");
    if (size_text && !number_parse_whole(size_text, &size)) {
        cli_fail(error, CLI_USAGE, "--size: expected one size, such as 1000, 2e9 or 2^25");
        return nullptr;
    }
    return json_pack("{sI si si sO}", "size", (json_int_t)size, "ranks", ranks, "device", 0,
                     "params", params);
}

// Returns the text as a run would search it: valid UTF-8, without empty lines.
static char *read_transcript(const char *path, GError **error)
{
    g_autoptr(GString) text = cli_read_file(path, MAX_LOG_BYTES, error);
    if (text && text->len > MAX_LOG_BYTES)
        cli_fail(error, CLI_USAGE, "%s: larger than %zu MiB", path, MAX_LOG_BYTES >> 20);
    if (!text || *error)
        return nullptr;
    g_string_append_c(text, '\n');
    size_t length = 0;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] != '\n' || (length && text->str[length - 1] != '\n'))
            text->str[length++] = text->str[i];
    return g_utf8_make_valid(text->str, (gssize)length);
}

// Tries every figure even after a failure, so that one attempt shows all the mistakes.
static CliExit print_results(const json_t *definition, const json_t *request, const char *output,
                             GError **error)
{
    g_autofree char *fault = external_check_output(definition, request, output);
    CliExit code = fault ? CLI_FAILED : CLI_DONE;
    if (fault)
        cli_say("every figure would fail, since the program %s", fault);
    const char *kernel;
    json_t *figure;
    json_object_foreach (json_object_get(definition, "figures"), kernel, figure) {
        g_autoptr(json_t) result = external_read_result(definition, request, kernel, output);
        if (value_string(result, "reason")) {
            cli_say("%s: %s", kernel, field_text(result, "reason"));
            code = CLI_FAILED;
            continue;
        }
        g_autoptr(GString) line = g_string_append(g_string_new(kernel), ": ");
        value_append_text(line, json_object_get(result, "value"));
        g_string_append_printf(line, " %s\n", field_text(figure, "unit"));
        if (!cli_print(line, error))
            return CLI_USAGE;
    }
    return code;
}

CliExit match_command(GOptionContext *context, char **arguments, GError **error)
{
    g_autofree char *benchmark = nullptr;
    g_autofree char *size = nullptr;
    g_auto(GStrv) assignments = nullptr;
    int ranks = 1;
    const GOptionEntry entries[] = {
        {"benchmark", 0, 0, G_OPTION_ARG_STRING, &benchmark, "If the suite defines several",
         "NAME"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &size, "The value of {size} (the definition's)", "N"},
        {"ranks", 0, 0, G_OPTION_ARG_INT, &ranks, "The value of {ranks} (1)", "N"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &assignments, "The value of a parameter",
         "KEY=VALUE"},
        {},
    };
    g_option_context_add_main_entries(context, entries, nullptr);
    g_auto(GStrv) operands = cli_parse(context, arguments, error);
    if (operands && g_strv_length(operands) != 2)
        cli_fail(error, CLI_USAGE, "match needs a suite, and then a log or - for standard input");
    if (!operands || *error)
        return CLI_USAGE;
    g_autoptr(Suite) suite = suite_load(operands[0], error);
    const json_t *definition = suite ? find_definition(suite, benchmark, error) : nullptr;
    g_autoptr(json_t) request =
        definition ? create_request(definition, size, ranks, assignments, error) : nullptr;
    g_autofree char *output = request ? read_transcript(operands[1], error) : nullptr;
    return output ? print_results(definition, request, output, error) : CLI_USAGE;
}
