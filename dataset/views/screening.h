/* Decisions about a record that depend on the other records of its group. */
#pragma once

#include "dataset/views/engine.h"

/* The fields that screen_records may fill in, so that a block must be loaded across their values.
 */
#define INFERRED_FIELDS (RUNNING_FIELDS | FIELD(POWER_LIMIT))

/* Takes series that all have points, and:
 *   - gives failed and skipped series the INFERRED_FIELDS of the measurements they would have
 * joined;
 *   - marks the points that a GPU's throttling disturbed;
 *   - removes interrupted failures that were measured again, which can leave a series empty. */
void screen_records(Span span);
