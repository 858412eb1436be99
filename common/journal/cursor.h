/* A replay that takes its entries from a journal. */
#pragma once

#include "journal/journal.h"
#include "journal/replay.h"

/* Set the first two, and the replay's gate if there is one; leave the rest zero. */
typedef struct {
    Journal *journal;
    int64_t id;
    Replay replay;
    uint64_t known; /* Every entry up to this seq has been read. */
} Cursor;

/* Goes to the latest checkpoint at or before `seq`; or, if `seq` has expired, to the oldest. */
bool cursor_seek(Cursor *cursor, uint64_t seq, Error *error);
void cursor_clear(Cursor *cursor);

/* As replay_step(). `horizon`, which must lie ahead, is a seq up to which the journal will not
 * change. Fails with ERROR_NOT_FOUND if the next state has expired. */
ReplayStatus cursor_step(Cursor *cursor, uint64_t horizon, uint64_t work, Error *error);

static inline uint64_t cursor_seq(const Cursor *cursor) { return cursor->replay.table->status.seq; }
/* Gives up the table, and clears the cursor. */
Table *cursor_take_table(Cursor *cursor);

/* The table as far as its lease let anyone see it. It is in the middle of a tick if the lease's
 * hits ran out. */
Table *cursor_recover(Journal *journal, const TableRecord *record, Gate gate, Error *error);
