/* Turns a table's journal into the lines of the log feed, a batch at a time. */
#pragma once

#include "feed/query.h"
#include "journal/cursor.h"

typedef struct {
    /* The caller sets these before each batch. */
    uint64_t horizon; /* It goes no further. */
    Anchor newest;    /* A state whose time is known exactly. */

    /* The batch. After a failure its last line says why. */
    List lines;
    bool failed;

    const Ledger *ledger;
    Query query;
    Cursor cursor;
    uint64_t start;     /* The seq of its first checkpoint, unless that has expired. */
    uint64_t delivered; /* The reader needs no state up to this one. */
    bool announced;     /* That checkpoint has been written. */
    uint64_t scene_revision, drops;
    size_t batch_bytes;
} Transcript;

/* `present` is where it starts if the query has no `after`. It borrows `ledger`. */
Transcript transcript_begin(Journal *journal, const Ledger *ledger, const Query *query,
                            uint64_t present);
void transcript_clear(Transcript *transcript);

bool transcript_is_behind(const Transcript *transcript, uint64_t horizon);
/* Works for a few milliseconds, adding to `lines`. */
void transcript_continue(Transcript *transcript);
Message *transcript_take_line(List *lines);
