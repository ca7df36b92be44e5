// What a worker's description of one benchmark admits.
#pragma once

#include "bench/cli/settings.h"

#include <jansson.h>

// The description of a parameter, or null.
json_t *offer_parameter(const json_t *benchmark, const char *name);

// An external benchmark has no variant, and may have no precision or size.
bool offer_lacks(const json_t *benchmark, const char *key);

// The canonical form of a value of the setting `key`, or null if the benchmark does not admit it.
json_t *offer_admit(const json_t *benchmark, const char *key, const Value *value);

// The canonical defaults of its parameters, without those that are null.
json_t *offer_defaults(const json_t *benchmark);

// A worker can lack the default of a parameter that it has, and then runs only when another value
// is set.
bool offer_admits_defaults(const json_t *benchmark, Settings *settings);

// What any of `offers` admits for `key`, in words: "copy, triad", or "auto, 0 to 1". Null for a
// parameter that none has.
char *offer_describe(const GPtrArray *offers, const char *key);

json_int_t offer_least_ranks(const json_t *benchmark);
