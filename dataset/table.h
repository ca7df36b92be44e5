/* Tables for people, kept narrow: what all rows share goes into a heading, and remarks into notes.
 */
#pragma once

#include "dataset/columns.h"
#include "dataset/json.h"

/* The rows are of one section. */
void table_write(GString *out, const Column *columns, const json_t *rows, bool markdown);
