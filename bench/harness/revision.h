/* The digest of each benchmark's kernel source, which scripts/kernel-revisions writes per worker.
 */
#pragma once

struct kernel_revision {
    const char *benchmark, *digest;
};

/* Ends with a null benchmark. It is weak because programs that the tests link have no table. */
[[gnu::weak]] extern const struct kernel_revision kernel_revisions[];
