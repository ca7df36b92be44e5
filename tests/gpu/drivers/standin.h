/* A stand-in driver's GPUs come from STANDIN_GPUS: records that `;` separates, of fields that `|`
 * separates. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GPUS = 8, MAX_FIELDS = 8 };

struct standin {
    const char *field[MAX_FIELDS];
    int index; /* in STANDIN_GPUS, whichever GPUs are visible */
};

static inline long number(const struct standin *gpu, int field)
{
    return strtol(gpu->field[field], NULL, 0);
}

/* Keeps the GPUs that `variable` lists, by index or by the field `uuid`, up to its first entry that
 * names none or repeats one. */
static inline int visible_gpus(struct standin *visible, const char *variable, int uuid)
{
    struct standin all[MAX_GPUS];
    int count = 0, kept = 0, seen = 0;
    for (char *text = strdup(getenv("STANDIN_GPUS")), *gpu; (gpu = strsep(&text, ";")) && *gpu;
         count++) {
        all[count].index = count;
        for (int i = 0; i < MAX_FIELDS; i++)
            all[count].field[i] = strsep(&gpu, "|");
    }
    memcpy(visible, all, count * sizeof *all);
    if (!getenv(variable))
        return count;

    for (char *list = strdup(getenv(variable)), *entry; (entry = strsep(&list, ","));) {
        int found = -1;
        for (int i = 0; i < count; i++)
            if ((entry[0] == '0' + i && !entry[1]) || strcmp(entry, all[i].field[uuid]) == 0)
                found = i;
        if (found < 0 || seen & 1 << found)
            break;
        seen |= 1 << found;
        visible[kept++] = all[found];
    }
    return kept;
}
