// `report --format html`: the dashboard as one file, with every view and the latest records.
#pragma once

#include "bench/cli/client.h"

typedef struct {
    char **files;
    const ClientOptions *client;
    const GPtrArray *settings; // filters and options, as "key=value"
    const char *view;          // the one that the page opens on, or null
    bool redact;               // whether to replace host names and absolute paths
} HtmlRequest;

bool html_report(const HtmlRequest *request, GError **error);
