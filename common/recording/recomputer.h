/* Computes a range of a recording again, from its checkpoints, commands and cuts. It gives every
 * state and event of the range, whether or not the recording has a line for it. Nothing is computed
 * before the last checkpoint that precedes the range, and nothing is skipped after it. */
#pragma once

#include "journal/replay.h"
#include "recording/reader.h"

typedef struct {
    /* Called for each state of the range. `follows` is false for the first, and after a gap. */
    bool (*on_state)(void *user, const Replay *replay, bool follows, Error *error);
    /* Called for each event in a tick of the range, while the replay is still in that tick. `at_ms`
     * is when the tick's state was due. */
    void (*on_event)(void *user, const Replay *replay, const WorldEvent *event, int64_t at_ms);
    void *user;
} RangeObserver;

/* The owner sets the first three members, zeroes the rest, and does not move it afterwards. */
typedef struct {
    uint64_t from, to; /* The range includes both. */
    RangeObserver observer;

    Replay replay;
    RecordingLabel label;
    TimeAnchor recorded;  /* The latest state or checkpoint that has been read. */
    TimeAnchor before;    /* The last of those that precedes the range. */
    uint64_t command_seq; /* The seq of the latest command. */
    uint64_t given_seq;   /* The seq of the latest state that the observer has had, or 0. */
} Recomputer;

/* Takes the recording's next line. Fails if a recorded hash is not the computed one, or if the
 * lines cannot be one history. After a failure, only recomputer_clear() may be called. */
bool recomputer_take(Recomputer *recomputer, const RecordedLine *line, const LineHead *head,
                     Error *error);
void recomputer_clear(Recomputer *recomputer);
