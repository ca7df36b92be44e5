// A command with a time limit, whose output is collected, and which leaves nothing behind.
#pragma once

#include "bench/cli/cli.h"

enum { PROCESS_OUTPUT, PROCESS_ERRORS, PROCESS_STATUS, PROCESS_PIPES };

typedef struct {
    GString *text[PROCESS_PIPES]; // what has come; the caller may consume output and errors
    bool ended, timed_out;
    int status; // as from wait(), once it has ended

    int pipes[PROCESS_PIPES];
    GPid keeper;
    bool stopping;
    double limit, deadline;
} Process;

// `environment` may be null, for this program's own. Either passes through runtime_env_sanitize().
Process *process_start(char **command, char **environment, double limit, GError **error);

// Waits a fraction of a second at most for news of any of them, and stops those that are out of
// time, or all if the user has asked to stop. Returns whether any is still running.
bool process_watch(Process **processes, size_t count);

// Makes it end. Keep watching until it has.
void process_stop(Process *process);

// "was killed by SIGSEGV" and the like, or null after exit code 0.
char *process_explain(const Process *process);

// Whether something other than offbench killed the command: the kernel when memory ran out, a
// scheduler or a user. A launcher or a shell reports that as exit code 128 plus the signal.
bool process_was_killed(const Process *process);

void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)
