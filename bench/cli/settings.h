// What a run can be told. The command line and suites fill the same table through one validator.
#pragma once

#include "bench/cli/cli.h"

#include <stdint.h>

enum { SETTINGS_MOST_VALUES = 256, SETTINGS_MAX_VALUE_BYTES = 256 };

#define DEFAULT_ROUNDS 5
#define DEFAULT_MAX_ROUNDS 30
#define DEFAULT_SECONDS 0.2
#define DEFAULT_ENERGY_SECONDS 1
#define SPARE_SECONDS 600

typedef enum {
    SETTING_NAME,
    SETTING_WHOLE,
    SETTING_SECONDS,
    SETTING_PARAMETER, // KEY=VALUE, checked later against what the workers describe
    SETTING_LABEL,     // KEY=VALUE, kept as typed
    SETTING_VARIABLE,  // NAME=VALUE of a runtime variable, kept as typed
} SettingType;

typedef enum {
    SETTING_PLACE,       // chooses workers and devices; takes a list
    SETTING_WORK,        // says what is measured, within what a benchmark admits; takes a list
    SETTING_ENVIRONMENT, // sets the workers' environment; takes a list
    SETTING_SAMPLING,    // says for how long
    SETTING_RUN,         // cannot differ between a suite's benchmarks
} SettingRole;

typedef struct {
    const char *name;
    SettingType type;
    SettingRole role;
    int64_t least, most;
    const char *choices; // "a|b", for a name with a fixed set
    const char *placeholder, *help;
    bool takes_zero; // of seconds
} Setting;

typedef struct {
    char *text;   // lower case, except in a label or a variable
    char *origin; // "--size" or "suite.yaml:3: size"
    int64_t whole;
    double seconds;
    bool used; // some job has it
} Value;

// Maps "size", "set.teams" or "label.site" to a GPtrArray of Value, in the order of the keys.
typedef GTree Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, g_tree_unref)

#define SETTINGS_PARAMETER "set."
#define SETTINGS_LABEL "label."
#define SETTINGS_VARIABLE "env."

Value *value_new(const char *text, const char *origin);
void value_free(void *value);

// The setting behind a key, or null.
const Setting *setting_find(const char *key);
char *setting_names(void);
bool setting_takes_list(const Setting *setting);
bool setting_is_keyed(const Setting *setting);

Settings *settings_new(void);

// Validates `text` and adds it. `field` is the KEY of a KEY=VALUE setting, and otherwise null.
bool settings_add(Settings *settings, const Setting *setting, const char *field, const char *text,
                  const char *origin, GError **error);

// Lays `upper` over `settings`. They then share its values.
void settings_override(Settings *settings, Settings *upper);

// These give null, or `fallback`, for what is not set.
GPtrArray *settings_values(Settings *settings, const char *key);
const Value *settings_value(Settings *settings, const char *key);
int64_t settings_whole(Settings *settings, const char *key, int64_t fallback);
double settings_seconds(Settings *settings, const char *key, double fallback);

#define SETTINGS_FOREACH(node, settings)                                                           \
    for (GTreeNode * (node) = g_tree_node_first(settings); node; (node) = g_tree_node_next(node))

// Adds `text` as the value of an option such as "--label".
gboolean settings_take_option(const char *option, const char *text, void *settings, GError **error);

// Options that fill `settings`.
GOptionGroup *settings_options(Settings *settings);

// Adds the options that would give `settings` again.
void settings_to_arguments(Settings *settings, GStrvBuilder *arguments);
