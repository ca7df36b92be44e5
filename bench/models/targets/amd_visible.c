#include "bench/models/targets/amd_visible.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Entries past these limits hide their GPUs. A node has at most 64, and a UUID is 20 letters. */
enum { MAX_ENTRIES = 256, ENTRY_BYTES = 32 };

struct list {
    int count;
    char entries[MAX_ENTRIES][ENTRY_BYTES];
};

static char given[256];

const char *amd_visible_as_given(void)
{
    return given;
}

static const char *read_variable(const char *name)
{
    const char *value = getenv(name);
    size_t used = strlen(given);
    if (value)
        snprintf(given + used, sizeof given - used, "%s%s=\"%s\"", used ? " " : "", name, value);
    return value;
}

/* -1 for what is not a plain number. */
static long index_of(const char *entry)
{
    size_t digits = strspn(entry, "0123456789");
    return digits > 0 && !entry[digits] ? strtol(entry, NULL, 10) : -1;
}

static bool has(const struct list *list, const char *entry)
{
    for (int i = 0; i < list->count; i++)
        if (strcasecmp(list->entries[i], entry) == 0)
            return true;
    return false;
}

/* Both runtimes ignore all that follows an entry that is neither an index nor a UUID. HSA also
 * stops at a repeat, which HIP skips. */
static void parse(const char *text, bool skip_repeats, struct list *list)
{
    char entry[ENTRY_BYTES];
    for (int used; list->count < MAX_ENTRIES; text += used + 1) {
        if (sscanf(text, " %31[^, ] %n", entry, &used) != 1 || (text[used] && text[used] != ','))
            return;
        if (index_of(entry) < 0 && strncasecmp(entry, "GPU-", 4) != 0)
            return;
        if (!has(list, entry))
            memcpy(list->entries[list->count++], entry, sizeof entry);
        else if (!skip_repeats)
            return;
        if (!text[used])
            return;
    }
}

/* HSA's name for an entry of HIP's list; null unless HSA's list names that GPU. HSA also stops
 * at a GPU that does not exist, which cannot be known before it starts. */
static const char *translate(const char *entry, const struct list *shown)
{
    long index = index_of(entry);
    if (index >= 0)
        return index < shown->count ? shown->entries[index] : NULL;
    return has(shown, entry) ? entry : NULL;
}

static void fold_variables(void)
{
    static struct list shown, chosen;
    static char folded[MAX_ENTRIES * ENTRY_BYTES] = "-1"; /* no GPU */
    const char *for_hsa = read_variable("ROCR_VISIBLE_DEVICES");
    const char *for_hip = read_variable("HIP_VISIBLE_DEVICES");
    if (!for_hip)
        for_hip = read_variable("CUDA_VISIBLE_DEVICES");
    if (!for_hip)
        return;

    parse(for_hip, true, &chosen);
    parse(for_hsa ? for_hsa : "", false, &shown);
    char *end = folded;
    for (int i = 0; i < chosen.count; i++) {
        const char *entry = for_hsa ? translate(chosen.entries[i], &shown) : chosen.entries[i];
        if (!entry)
            break;
        end += sprintf(end, "%s%s", i ? "," : "", entry);
    }
    setenv("ROCR_VISIBLE_DEVICES", folded, 1);
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("CUDA_VISIBLE_DEVICES");
}

/* OpenMP starts HSA from a constructor of the first priority that the attribute allows. */
__attribute__((used,
               section(".init_array.00000"))) static void (*fold_first)(void) = fold_variables;
