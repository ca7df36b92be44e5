/* Parsing a record makes some 300 small allocations that all die together. While a Scratch is in
 * use, its thread's JSON values come from it, and freeing them costs nothing. */
#pragma once

#include <jansson.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t used;
    bool overflowed; /* so that some values are on the heap */
    alignas(max_align_t) char bytes[48 * 1024];
} Scratch;

/* Call once, before there are threads. */
void scratch_install(void);

/* No JSON value made between these two calls may outlive them. The second frees `root`, which holds
 * all that are left. */
void scratch_begin(Scratch *scratch);
void scratch_end(Scratch *scratch, json_t *root);
