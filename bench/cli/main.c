#include "bench/cli/build.h"
#include "bench/cli/commands.h"
#include "bench/cli/stop.h"

#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name, *operands, *summary, *examples;
    CliExit (*run)(GOptionContext *context, char **arguments, GError **error);
} Command;

static const Command commands[] = {
    {"list", "[benchmarks|models|devices|suites]", "Show what can be run here",
     "  offbench list\n"
     "  offbench list devices --format json\n",
     list_command},
    {"doctor", NULL,
     "Run one checked kernel in each worker, and say what is missing and how to get it",
     "  offbench doctor\n", doctor_command},
    {"gpu-check", "[BENCHMARK...]",
     "Check and time every worker on a new GPU, and write one file for a report",
     "  offbench gpu-check\n"
     "  offbench gpu-check stream --model omp --device 1\n",
     gpu_check_command},
    {"run", "[BENCHMARK...]", "Measure, save the records and print the comparison",
     "  offbench run\n"
     "  offbench run --suite standard --label study=thesis --collector "
     "https://results.example.org\n"
     "  offbench run stream --model omp,cuda --size 2^20,2^25 --set teams=108,216 --dry-run\n"
     "  offbench run jacobi --ranks 1,2,4 --launcher srun\n"
     "  offbench run stream --kernel triad --wrap 'nsys profile -o {job}'\n"
     "  offbench run --resume results.jsonl\n",
     run_command},
    {"rerun", "FILE [ID]", "Measure what one record did, and say what differs in the environment",
     "  offbench rerun results.jsonl    # list the records with their ids, and exit 2\n"
     "  offbench rerun results.jsonl 5ffb6985\n"
     "  offbench rerun results.jsonl 5ffb6985 --model omp,cuda\n",
     rerun_command},
    {"report", "[FILE...]", "Print a view of result files or of a collector",
     "  offbench report results.jsonl\n"
     "  offbench report --collector https://results.example.org --view summary --format csv\n"
     "  offbench report results.jsonl --kernel triad,dot --where env.driver=580.65 --split "
     "env.site\n"
     "  offbench report today.jsonl --baseline release.jsonl\n",
     report_command},
    {"plan", "[FILE...]", "Model the energy and cost of a node, from peaks or from result files",
     "  offbench plan --list\n"
     "  offbench plan --cpu 'Xeon 8280' --gpu V100 --gpus 6 --racks 256 --nodes 18\n"
     "  offbench plan results.jsonl --kernel jacobi/jacobi --cpu 'Rome 64' --gpu H200 "
     "--gpu-price 30000\n"
     "  offbench plan --cpu 'Rome 64' --gpu V100 --gpu MI60 --format html >plan.html\n",
     plan_command},
    {"upload", "FILE...", "Send records to a collector; - is standard input",
     "  offbench upload results.jsonl --collector https://results.example.org\n"
     "  kubectl logs job/NAME | offbench upload - --collector http://127.0.0.1:8080\n",
     upload_command},
    {"import", "babelstream FILE...", "Turn BabelStream's logs into records",
     "  offbench import babelstream cuda.out --compiler 'nvcc 12.4'\n"
     "  offbench import babelstream omp.out --device 'Tesla V100-SXM2-16GB' --label paper=p3hpc\n"
     "  offbench import babelstream omp.csv --model omp --device 'NVIDIA H200' --output -\n",
     import_command},
    {"match", "SUITE LOG", "Try an external benchmark's patterns on a saved log, running nothing",
     "  offbench match babelstream.yaml cuda.out\n"
     "  offbench match babelstream.yaml - --benchmark babelstream --size 2^25 <cuda.out\n",
     match_command},
    {"retract", "RUN [FILE]", "Leave a run out of every view, keeping its records",
     "  offbench retract RUN --reason 'the GPU was shared' --collector "
     "https://results.example.org\n"
     "  offbench retract RUN results.jsonl --reason 'a debug build'\n",
     retract_command},
    {"restore", "RUN [FILE]", "Bring a retracted run back",
     "  offbench restore RUN --collector https://results.example.org\n", restore_command},
};

static void print_help(FILE *out)
{
    fputs("Usage:\n  offbench COMMAND [OPTION...]\n\n"
          "Measure what OpenMP offload and other models cost against native CUDA or HIP\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s  %s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  --help     Show this; after a command, show its options, with defaults in brackets\n"
          "  --version  Show the version\n\n"
          "Environment:\n"
          "  OFFBENCH_TOKEN      A collector's token\n"
          "  OFFBENCH_CATALOGUE  A file of more devices, peaks and prices\n"
          "  OFFBENCH_SITE       Recorded as env.site; likewise OFFBENCH_NODE, _POD and _IMAGE\n\n"
          "Exit status:\n"
          "  0  Done\n"
          "  1  A regression against a baseline\n"
          "  2  Wrong usage or input\n"
          "  3  A result failed its check, or its worker crashed or hung\n"
          "  4  What was asked for cannot run here\n"
          "  5  Measured and saved, but not delivered\n\n"
          "Examples:\n"
          "  offbench doctor\n"
          "  offbench run --suite quick\n"
          "  offbench report results.jsonl --view summary\n",
          out);
}

static int execute(const Command *command, char **arguments)
{
    g_autofree char *name = g_strconcat("offbench ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_autoptr(GError) error = NULL;
    int code = command->run(context, arguments, &error);
    if (error) {
        cli_say("%s", error->message);
        code = error->domain == CLI_ERROR ? error->code : CLI_USAGE;
    }
    if (error && error->domain == G_OPTION_ERROR)
        cli_say("see `%s --help`", name);
    stop_finish();
    return code;
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

int main(int count, char **words)
{
    // Text is UTF-8 and numbers have a decimal point, whatever the user's locale.
    setlocale(LC_CTYPE, "C.UTF-8");
    json_set_alloc_funcs(g_malloc, g_free);
    stop_init();
    if (count && g_str_has_suffix(words[0], "offbench-gpu-check"))
        return execute(find_command("gpu-check"), words);
    const char *first = count > 1 ? words[1] : NULL;
    if (find_command(first))
        return execute(find_command(first), words + 1);
    bool help = first && g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, first);
    if (help && find_command(words[2]))
        return execute(find_command(words[2]), (char *[]){words[2], "--help", NULL});
    if (!g_strcmp0(first, "--version")) {
        printf("offbench %s (%s)\n", build_version, build_revision);
        return CLI_DONE;
    }
    if (first && !help)
        cli_say("unknown command '%s'", first);
    print_help(help ? stdout : stderr);
    return help ? CLI_DONE : CLI_USAGE;
}
