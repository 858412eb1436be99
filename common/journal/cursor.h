/* A cursor is a replay that reads its entries from the journal as it goes. */
#pragma once

#include "journal/journal.h"
#include "journal/replay.h"

/* Set `journal`, the table's `id` and, if wanted, `replay.gate`. Leave the other fields zero. */
typedef struct {
    Journal *journal;
    int64_t id;
    Replay replay;
    uint64_t known; /* Every entry up to this seq has been read. */
} Cursor;

/* Goes to the latest checkpoint at or before `seq`; or, if `seq` has expired, to the oldest. */
bool cursor_seek(Cursor *cursor, uint64_t seq, Error *error);
void cursor_clear(Cursor *cursor);

/* Works like replay_step(). `horizon` is a seq ahead of the cursor up to which the journal will no
 * longer change. Fails with ERROR_NOT_FOUND if the next state has expired. */
ReplayStatus cursor_step(Cursor *cursor, uint64_t horizon, uint64_t work, Error *error);

static inline uint64_t cursor_seq(const Cursor *cursor) { return cursor->replay.table->status.seq; }
/* Passes the table to the caller, and clears the cursor. */
Table *cursor_take_table(Cursor *cursor);

/* Rebuilds a table after a restart, up to the last state that its lease let anyone see. The table
 * is in the middle of a tick if the lease's hits ran out. Returns NULL on failure. */
Table *cursor_recover(Journal *journal, const TableRecord *record, SceneCheck check, Error *error);
