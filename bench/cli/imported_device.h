// Decides what an imported run ran on, and in which language and programming model.
#pragma once

#include "bench/cli/imported.h"

// "Fortran", "Julia", "Rust", "Java" or "Scala", or the text of --language; null for C++.
const char *imported_get_language(const json_t *run, const ImportOptions *options);

// Sets `model`, `backend`, `device` and `device_kind` in `fields`.
[[nodiscard]] bool imported_set_device(json_t *fields, const json_t *run,
                                       const ImportOptions *options, const char *path,
                                       GError **error);
