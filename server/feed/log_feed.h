/* The `log` feed: every state in order, computed again from the journal at the reader's pace. */
#pragma once

#include "journal/cursor.h"
#include "server/feed/feed.h"
#include "server/feed/query.h"

/* For feed_create(), which fills in the rest. */
Feed *log_feed_create(Channel *channel, const Query *query);

/* Turns a table's journal into the lines of the log feed, a batch at a time. */
typedef struct {
    /* The caller sets these before each batch. */
    uint64_t horizon; /* It goes no further. */
    Anchor newest;    /* A state whose time is known exactly. */

    /* The batch. After a failure its last line says why. */
    List lines;
    bool failed;

    const TableRecord *record;
    Query query;
    Cursor cursor;
    uint64_t start;     /* The seq of its first checkpoint, unless that has expired. */
    uint64_t delivered; /* The reader needs no state up to this one. */
    bool announced;     /* That checkpoint has been written. */
    uint64_t scene_revision, drops;
    size_t batch_bytes;
} LogEncoder;

/* `present` is where it starts if the query has no `after`. It borrows `ledger`. */
LogEncoder log_encoder_begin(Journal *journal, const TableRecord *record, const Query *query,
                             uint64_t present);
void log_encoder_clear(LogEncoder *encoder);

bool log_encoder_is_behind(const LogEncoder *encoder, uint64_t horizon);
/* Works for a few milliseconds, adding to `lines`. */
void log_encoder_continue(LogEncoder *encoder);
Message *log_encoder_take_line(List *lines);
