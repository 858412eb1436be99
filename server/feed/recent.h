/* A table's last second or so of states, from which the motion feed is cut. */
#pragma once

#include "table/state.h"

/* States in order, the oldest dropped to stay within a fixed time, count and size. */
typedef struct {
    State **states;
    size_t count, capacity, bytes;
} Recent;

/* Takes the reference. Without `keep_earlier`, only this state is left. */
void recent_add(Recent *recent, State *state, bool keep_earlier);
/* Moves all of `from` to the end of `to`. */
void recent_move(Recent *to, Recent *from, bool keep_earlier);
void recent_clear(Recent *recent);

/* A stretch of recent states, or a key frame of the last of them. */
typedef struct {
    State *const *states;
    size_t count;
    bool key;
} Stretch;

/* What should be sent next to a subscriber that has state `seq`, or has none if that is 0. There
 * must be a newer one. */
Stretch recent_stretch(const Recent *recent, uint64_t seq);
