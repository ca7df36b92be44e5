#include "dataset/store/scratch.h"

#include <stdint.h>
#include <stdlib.h>

static _Thread_local Scratch *current;

static void *allocate(size_t size)
{
    if (!current)
        return malloc(size);
    if (size > sizeof current->bytes - current->used) {
        current->overflowed = true;
        return malloc(size);
    }
    void *block = current->bytes + current->used;
    current->used +=
        (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    return block;
}

static void release(void *block)
{
    if (!current || (uintptr_t)block - (uintptr_t)current->bytes > sizeof current->bytes)
        free(block);
}

void scratch_install(void)
{
    json_set_alloc_funcs(allocate, release);
}

void scratch_begin(Scratch *scratch)
{
    scratch->used = 0;
    scratch->overflowed = false;
    current = scratch;
}

void scratch_end(Scratch *scratch, json_t *root)
{
    if (scratch->overflowed)
        json_decref(root);
    current = NULL;
}
