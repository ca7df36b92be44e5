/* The dashboard as one HTML page, which loads nothing from elsewhere. See docs/dashboard.md. */
#pragma once

#include "dataset/json.h"

/* False if the build found no charting library. The page then shows its tables and says why. */
bool web_has_charts(void);

/* The Content-Security-Policy of the page that a collector serves. */
const char *web_policy(void);

/* Appends the page. It shows `snapshot` (see web/lib/snapshot.js), or, if that is NULL, asks the
 * collector that served it. */
void web_append_page(GString *out, const json_t *snapshot);

/* The parts of web_append_page, for a snapshot that is written incrementally between the start and
 * the end. web_append_json escapes `value` so that it cannot end the snapshot's element. */
void web_append_page_start(GString *out, bool has_snapshot);
void web_append_json(GString *out, const json_t *value);
void web_append_page_end(GString *out, bool has_snapshot);
