#include "bench/harness/channel.h"
#include "bench/harness/clock.h"
#include "bench/harness/commands.h"
#include "bench/harness/ranks.h"
#include "bench/harness/visibility.h"

#include <string.h>

static enum outcome on_ranks(enum outcome (*command)(json_t *), const char *text)
{
    json_error_t error;
    json_t *request = json_loads(text, 0, &error);
    if (!json_is_object(request))
        fatal(OUTCOME_WRONG_REQUEST, "the request is not a JSON object: %s", error.text);
    visibility_restrict(request);
    ranks_start((int)json_integer_value(json_object_get(request, "ranks")));
    visibility_check_rank();
    enum outcome outcome = command(request);
    ranks_stop();
    json_decref(request);
    return outcome;
}

int main(int count, char **arguments)
{
    clock_seconds();
    const char *command = count > 1 ? arguments[1] : "";
    if (count == 2 && !strcmp(command, "describe"))
        return command_describe();
    if (count <= 4 && !strcmp(command, "check")) {
        channel_open(count == 4 ? arguments[3] : nullptr);
        return on_ranks(command_check, count >= 3 ? arguments[2] : "{}");
    }
    if (count == 3 && !strcmp(command, "probe-mpi"))
        return on_ranks(command_probe_mpi, arguments[2]);
    if (count == 4 && !strcmp(command, "run")) {
        channel_open(arguments[3]);
        return on_ranks(command_run, arguments[2]);
    }
    fatal(
        OUTCOME_WRONG_REQUEST,
        "usage: %s describe | check [REQUEST [CHANNEL]] | probe-mpi REQUEST | run REQUEST CHANNEL\n"
        "This is one of offbench's workers; `offbench run` starts it for you.",
        arguments[0]);
}
