/* The recordings that a server plays. Their entries are kept in a journal of their own, in memory,
 * from which nothing expires; their states are computed again. Any thread may read a tape. */
#pragma once

#include "journal/cursor.h"

/* Seqs that follow one another, starting at a checkpoint. */
typedef struct {
    uint64_t first, last;
} Span;

typedef struct Tape {
    Journal *journal;
    Ledger ledger;
    Span *spans; /* At least one, in order, with a gap between each and the next. */
    size_t count;
} Tape;

/* Accepts NULL. */
void tape_destroy(Tape *tape);

static inline uint64_t tape_first(const Tape *tape) { return tape->spans[0].first; }
static inline uint64_t tape_last(const Tape *tape) { return tape->spans[tape->count - 1].last; }
/* The span that has `seq`, or else the next one. NULL beyond the end. */
const Span *tape_span(const Tape *tape, uint64_t seq);
/* Fails unless the tape has that state. */
bool tape_check_seq(const Tape *tape, uint64_t seq, Error *error);

/* Stores `entries`, and clears them whatever the result. */
bool tape_store(const Tape *tape, List *entries, Error *error);

/* A cursor that has yet to seek. */
Cursor tape_cursor(const Tape *tape);
/* Works briefly on the next state, crossing a gap if need be. `cursor` must not be at the end. */
ReplayStatus tape_step(const Tape *tape, Cursor *cursor, Error *error);
