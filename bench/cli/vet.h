// Finds mistyped benchmarks, kernels, variants, precisions and parameters: those that no installed
// worker knows, whether or not it can run here.
#pragma once

#include "bench/cli/suite.h"

// The benchmarks that any worker has, as a list of names.
GPtrArray *vet_known_benchmarks(const GPtrArray *workers);

// Each value must suit at least one of `benchmarks`, a list of names.
bool vet_settings(const GPtrArray *workers, Settings *settings, const GPtrArray *benchmarks,
                  GError **error);

// Covers all of it, even what the command line overrides or leaves out.
bool vet_suite(const GPtrArray *workers, const Suite *suite, GError **error);
