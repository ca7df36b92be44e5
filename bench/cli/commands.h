// The commands. Each takes an option context with its help already in it, and the words from its
// own name on. It returns the exit code, unless it sets `error`, which then decides.
#pragma once

#include "bench/cli/cli.h"

CliExit list_command(GOptionContext *context, char **arguments, GError **error);
CliExit run_command(GOptionContext *context, char **arguments, GError **error);
CliExit rerun_command(GOptionContext *context, char **arguments, GError **error);
CliExit doctor_command(GOptionContext *context, char **arguments, GError **error);
CliExit gpu_check_command(GOptionContext *context, char **arguments, GError **error);
CliExit upload_command(GOptionContext *context, char **arguments, GError **error);
CliExit import_command(GOptionContext *context, char **arguments, GError **error);
CliExit match_command(GOptionContext *context, char **arguments, GError **error);
CliExit report_command(GOptionContext *context, char **arguments, GError **error);
CliExit plan_command(GOptionContext *context, char **arguments, GError **error);
CliExit retract_command(GOptionContext *context, char **arguments, GError **error);
CliExit restore_command(GOptionContext *context, char **arguments, GError **error);
