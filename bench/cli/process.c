#include "bench/cli/process.h"

#include "bench/cli/keeper.h"
#include "bench/cli/runtime_env.h"
#include "bench/cli/stop.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Waking seldom leaves the CPUs to the worker that is being timed.
enum { WATCH_MILLISECONDS = 200, MOST_TEXT = 4 << 20 };

static bool open_pipes(Process *process, int *write_ends, GError **error)
{
    for (int i = 0; i < PROCESS_PIPES; i++) {
        int ends[2];
        if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
            return false;
        process->pipes[i] = ends[0];
        write_ends[i] = ends[1];
        g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);
    }
    return true;
}

static void close_pipe(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

Process *process_start(char **command, char **environment, double limit, GError **error)
{
    g_autoptr(Process) process = g_new0(Process, 1);
    int ends[PROCESS_PIPES];
    for (int i = 0; i < PROCESS_PIPES; i++) {
        process->text[i] = g_string_new(NULL);
        process->pipes[i] = ends[i] = -1;
    }
    process->limit = limit;
    process->deadline = cli_now() + limit;
    if (open_pipes(process, ends, error)) {
        KeeperPipes pipes = {ends[PROCESS_OUTPUT], ends[PROCESS_ERRORS], ends[PROCESS_STATUS]};
        g_auto(GStrv) sanitized = runtime_env_sanitize(environment ? environment : environ);
        process->keeper = keeper_start(command, sanitized, pipes);
        if (process->keeper < 0)
            cli_fail(error, CLI_UNAVAILABLE, "cannot start %s: %s", *command, g_strerror(errno));
    }
    for (int i = 0; i < PROCESS_PIPES; i++)
        close_pipe(&ends[i]);
    return process->keeper > 0 ? g_steal_pointer(&process) : NULL;
}

// Returns whether anything came.
static bool read_pipe(Process *process, int which)
{
    static char chunk[1 << 16];
    if (process->pipes[which] < 0)
        return false;
    ssize_t length = read(process->pipes[which], chunk, sizeof chunk);
    if (length > 0 && process->text[which]->len < MOST_TEXT)
        g_string_append_len(process->text[which], chunk, length);
    if (length == 0)
        close_pipe(&process->pipes[which]);
    return length > 0;
}

static void finish(Process *process)
{
    const GString *status = process->text[PROCESS_STATUS];
    process->status = W_EXITCODE(0, SIGKILL); // a keeper that was killed takes its command with it
    if (status->len == sizeof process->status)
        memcpy(&process->status, status->str, sizeof process->status);
    process->ended = true;
    for (int i = 0; i < PROCESS_PIPES; i++) {
        // With 64 KiB pages, as on Grace, a pipe holds 1 MiB.
        while (process->text[i]->len < MOST_TEXT && read_pipe(process, i))
            continue;
        close_pipe(&process->pipes[i]);
    }
    waitpid(process->keeper, NULL, 0);
}

static void attend(Process *process)
{
    for (int i = 0; i < PROCESS_PIPES; i++)
        read_pipe(process, i);
    if (process->pipes[PROCESS_STATUS] < 0) {
        finish(process);
    } else if (!process->stopping && !process->text[PROCESS_STATUS]->len) {
        process->timed_out = cli_now() > process->deadline;
        if (process->timed_out || stop_count())
            process_stop(process);
    }
}

bool process_watch(Process **processes, size_t count)
{
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count * PROCESS_PIPES);
    for (size_t i = 0; i < count * PROCESS_PIPES; i++)
        watched[i] =
            (struct pollfd){processes[i / PROCESS_PIPES]->pipes[i % PROCESS_PIPES], POLLIN, 0};
    poll(watched, count * PROCESS_PIPES, WATCH_MILLISECONDS);
    bool running = false;
    for (size_t i = 0; i < count; i++) {
        if (!processes[i]->ended)
            attend(processes[i]);
        running |= !processes[i]->ended;
    }
    // As process 1 of a container, offbench inherits everyone's orphans.
    while (!running && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    return running;
}

void process_stop(Process *process)
{
    if (!process->ended && !process->stopping)
        kill(process->keeper, SIGTERM);
    process->stopping = true;
}

char *process_explain(const Process *process)
{
    int status = process->status;
    if (process->timed_out)
        return g_strdup_printf("timed out after %g s", process->limit);
    if (WIFSIGNALED(status))
        return g_strdup_printf("was killed by signal %d (%s)%s", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)),
                               WTERMSIG(status) == SIGKILL ? ", perhaps out of memory" : "");
    return status ? g_strdup_printf("exited with code %d", WEXITSTATUS(status)) : NULL;
}

bool process_was_killed(const Process *process)
{
    int status = process->status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    return !process->stopping && (number == SIGKILL || number == SIGTERM || number == SIGINT ||
                                  number == SIGHUP || number == SIGXCPU || number == SIGXFSZ);
}

void process_free(Process *process)
{
    if (process->keeper > 0)
        for (process_stop(process); !process->ended;)
            process_watch(&process, 1);
    for (int i = 0; i < PROCESS_PIPES; i++) {
        close_pipe(&process->pipes[i]);
        g_string_free(process->text[i], TRUE);
    }
    g_free(process);
}
