/* Computes a table's states again, one seq at a time, from a checkpoint and the entries after it.
 */
#pragma once

#include "journal/entry.h"

/* A state's due time, from which those of the ticks after it can be told. */
typedef struct {
    uint64_t seq;
    int64_t at_ms;
} Anchor;

/* When the table's present state was due, if it has kept to its schedule since `anchor`. */
int64_t anchor_predict(Anchor anchor, const Table *table);

/* Asked before a table of `scene` is built, which it may refuse. `Gate gate = {0}` admits all. */
typedef struct {
    bool (*admit)(void *owner, const Scene *scene, Error *error);
    void *owner;
} Gate;

/* `Replay replay = {0}` has not begun. */
typedef struct {
    Table *table;
    List upcoming; /* The caller appends entries here, in order, before stepping to their seq. */
    List latest;   /* The entries that made the present state. */
    Anchor anchor;
    bool stepping; /* In the middle of a step. */
    Gate gate;     /* The owner's to set. Clearing keeps it. */
} Replay;

/* Starts afresh at a checkpoint. */
bool replay_begin(Replay *replay, const Entry *checkpoint, Error *error);
void replay_clear(Replay *replay);

typedef enum { REPLAY_STEPPED, REPLAY_WORKING, REPLAY_FAILED } ReplayStatus;

/* Works on the next seq for about `work` events. */
ReplayStatus replay_step(Replay *replay, uint64_t work, Error *error);
/* The present state, whose `at` is right to a second or two. */
State *replay_state(const Replay *replay);
