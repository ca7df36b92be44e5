/* What the kinds of cursor share. Each kind's struct starts with a Cursor. */
#pragma once

#include "dataset/store/internal.h"

struct Cursor {
    Store *store;
    Selection selection;
    Printer printer; /* of CSV or JSON; it has no columns for JSON Lines */

    /* These run in the reader's turn, within a transaction, and leave any error with its Sql. */
    void (*start)(Cursor *cursor);
    bool (*append_next)(Cursor *cursor, GString *out);

    void (*clear)(Cursor *cursor); /* may be nullptr */

    bool accepts_damage;
    size_t uncounted_bytes; /* for cursor_count_allocation */
};

/* Fixes the snapshot. Frees the cursor if that fails. */
Cursor *cursor_open(Cursor *cursor, Store *store, const Filter *filter, GError **error);

/* Opens the cursor, writes its whole answer to `spool`, and frees it. */
bool cursor_write_all(Cursor *cursor, Store *store, const Filter *filter, Spool *spool,
                      GError **error);

/* Notes an allocation of about `bytes`, and fails the query if the process's heap is at its limit.
 */
void cursor_count_allocation(Cursor *cursor, size_t bytes);
