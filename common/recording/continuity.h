/* Notices, without computing any physics, that a line of a recording is missing, repeated or out of
 * place. It predicts each state's run, tick, time and `running` from the lines before it. */
#pragma once

#include "journal/entry.h"
#include "recording/reader.h"

/* What the lines so far say about the table at `seq`. A number is NaN while it is unknown. */
typedef struct {
    uint64_t seq;
    double run, tick, t, dt;
    double running;     /* 1 or 0. */
    uint64_t advances;  /* Advances since the last state, each of which may have made no tick. */
    uint64_t state_seq; /* The seq of the last state or checkpoint. */
    uint64_t line_seq;  /* The seq of the last line. */
    int line_rank;      /* That line's place among the lines of one seq. */
} Continuity;

/* Starts afresh at a checkpoint's table. `continuity` must be zeroed before the first one. */
bool continuity_take_checkpoint(Continuity *continuity, const TableStatus *status, Error *error);
/* Takes a `command` or a `cut`, which entry_read() has accepted. */
bool continuity_take_entry(Continuity *continuity, const cJSON *message, const Entry *entry,
                           Error *error);
bool continuity_take_state(Continuity *continuity, const RecordedLine *line, uint64_t seq,
                           Error *error);
