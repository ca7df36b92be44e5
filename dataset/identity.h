/* Decides whether two records with one `id` are duplicates or a conflict. */
#pragma once

#include "dataset/json.h"

/* Equal for duplicates. It is value_digest(), except for an imported record, whose `id` is a hash
 * of the measurement: there it omits what depends on the copy of the log or on the importer's
 * version, namely `source.file`, `time`, `check` and the digits of `value` past the 15th. */
[[nodiscard]] uint64_t record_identity_digest(const json_t *record);

/* True if `import` wrote the record. */
[[nodiscard]] bool record_is_imported(const json_t *record);
