#include "bench/harness/params.h"

#include <stdio.h>
#include <string.h>

enum { MAX_PARAMS = 24 };
/* Of the largest teams, HIP could not launch many more, and OpenMP would launch fewer unasked. */
enum { MAX_TEAMS = 1 << 20 };

const char *const variant_names[VARIANTS] = {"plain", "tuned"};
static const char *const memory_names[] = {"explicit", "managed", "system", NULL};

struct param_list {
    struct param items[MAX_PARAMS];
    int count;
};

static const char *const *memory_choices(void)
{
    static const char *choices[MEMORY_KINDS];
    int count = 0;
    for (int kind = 0; memory_names[kind]; kind++)
        if (worker_model->kernel_memory & 1U << kind)
            choices[count++] = memory_names[kind];
    return choices;
}

static bool is_offered(const struct param *param, int choice)
{
    return !param->is_offered || param->is_offered(choice);
}

static struct param_list list_params(const struct benchmark *benchmark)
{
    struct param_list list = {0};
    for (const struct param *own = benchmark->params; own && own->name; own++)
        if (is_offered(own, -1))
            list.items[list.count++] = *own;
    if (benchmark->takes_memory_kind)
        list.items[list.count++] = (struct param){"memory", "Where the arrays live", "\"explicit\"",
                                                  .choices = memory_choices()};
    bool takes_shape = !benchmark->runs_no_kernels && !worker_model->chooses_shape;
    if (takes_shape)
        list.items[list.count++] =
            (struct param){"teams", "Teams (blocks) in a launch", .type = PARAM_INTEGER, .min = 1,
                           .max = MAX_TEAMS};
    if (takes_shape || (!benchmark->runs_no_kernels && worker_model->uses_host_memory))
        list.items[list.count++] = (struct param){
            "threads", "Threads in a team (block); on a CPU, in each rank", .type = PARAM_INTEGER,
            .min = 1, .max = worker_model->is_serial ? 1 : MAX_TEAM_THREADS};
    return list;
}

static const struct param *find_param(const struct param_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].name, name))
            return &list->items[i];
    return NULL;
}

static int choice_index(const char *const *choices, const char *word)
{
    for (int i = 0; word && choices && choices[i]; i++)
        if (!strcmp(choices[i], word))
            return i;
    return -1;
}

static json_t *default_of(const struct param *param)
{
    return param->fallback ? json_loads(param->fallback, JSON_DECODE_ANY, NULL) : json_null();
}

static json_t *describe_param(const struct param *param)
{
    json_t *entry = json_pack("{ss ss so}", "name", param->name, "help", param->help, "default",
                              default_of(param));
    if (param->type == PARAM_INTEGER)
        json_object_update_new(entry,
                               json_pack("{ss sI sI}", "type", "integer", "min",
                                         (json_int_t)param->min, "max", (json_int_t)param->max));
    if (param->type == PARAM_NUMBER)
        json_object_update_new(
            entry, json_pack("{ss sf sf}", "type", "number", "min", param->min, "max", param->max));
    if (param->choices) {
        json_t *choices = json_array();
        for (int choice = 0; param->choices[choice]; choice++)
            if (is_offered(param, choice))
                json_array_append_new(choices, json_string(param->choices[choice]));
        json_object_set_new(entry, "choices", choices);
    }
    return entry;
}

json_t *params_describe(const struct benchmark *benchmark)
{
    struct param_list list = list_params(benchmark);
    json_t *entries = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(entries, describe_param(&list.items[i]));
    return entries;
}

static bool admits(const struct param *param, const json_t *value)
{
    int choice = choice_index(param->choices, json_string_value(value));
    if (choice >= 0)
        return is_offered(param, choice);
    bool typed = (param->type == PARAM_INTEGER && json_is_integer(value)) ||
                 (param->type == PARAM_NUMBER && json_is_number(value));
    return typed && json_number_value(value) >= param->min &&
           json_number_value(value) <= param->max;
}

json_t *params_complete(const struct benchmark *benchmark, json_t *given, char *why)
{
    struct param_list list = list_params(benchmark);
    json_t *params = given ? json_deep_copy(given) : json_object();
    for (int i = 0; i < list.count; i++)
        if (list.items[i].fallback && !json_object_get(params, list.items[i].name))
            json_object_set_new(params, list.items[i].name, default_of(&list.items[i]));

    const char *name;
    json_t *value;
    json_object_foreach (params, name, value) {
        const struct param *param = find_param(&list, name);
        if (!param || !admits(param, value)) {
            snprintf(why, REASON_BYTES, "%s does not take %s `%s` in this worker", benchmark->name,
                     param ? "that value of" : "the parameter", name);
            json_decref(params);
            return NULL;
        }
    }
    return params;
}

enum memory_kind params_memory_kind(const json_t *params)
{
    int kind = choice_index(memory_names, json_string_value(json_object_get(params, "memory")));
    return kind < 0 ? MEMORY_EXPLICIT : (enum memory_kind)kind;
}

int64_t job_integer(const struct job *job, const char *name)
{
    return json_integer_value(json_object_get(job->params, name));
}

double job_number(const struct job *job, const char *name)
{
    return json_number_value(json_object_get(job->params, name));
}

const char *job_word(const struct job *job, const char *name)
{
    return json_string_value(json_object_get(job->params, name));
}

int job_choice(const struct job *job, const char *name)
{
    struct param_list list = list_params(job->benchmark);
    const struct param *param = find_param(&list, name);
    return param ? choice_index(param->choices, job_word(job, name)) : -1;
}
