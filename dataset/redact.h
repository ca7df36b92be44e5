/* Removes host names, URLs and absolute paths from output that is meant for publishing.
 *
 * Each becomes a numbered placeholder such as <host-1> or <path-2>. One Redactor gives equal
 * strings the same placeholder, so values that differed still differ. */
#pragma once

#include "dataset/json.h"

typedef struct Redactor Redactor;

[[nodiscard]] Redactor *redactor_new(void);
void redactor_free(Redactor *redactor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Redactor, redactor_free)

/* Returns a copy of any JSON value, such as the rows of a view, with each string redacted. */
[[nodiscard]] json_t *redact_value(Redactor *redactor, const json_t *value);

/* Like redact_value. It also replaces env.host, env.node and env.pod wherever the record's free
 * text repeats them, and removes invocation.arguments, which can name other hosts. */
[[nodiscard]] json_t *redact_record(Redactor *redactor, const json_t *record);

/* Replaces the record's env.host, env.node and env.pod in `text` with "<host>". */
void redact_own_hosts(GString *text, const json_t *record);
