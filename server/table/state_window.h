/* A table's last second or so of states, from which the motion feed is cut. */
#pragma once

#include "table/state.h"

/* States in order, the oldest dropped to stay within a fixed time, count and size. */
typedef struct {
    State **states;
    size_t count, capacity, bytes;
} StateWindow;

/* Takes the reference. Without `keep_earlier`, only this state is left. */
void state_window_add(StateWindow *window, State *state, bool keep_earlier);
/* Moves all of `from` to the end of `to`. */
void state_window_move(StateWindow *to, StateWindow *from, bool keep_earlier);
void state_window_clear(StateWindow *window);

/* A stretch of recent states, or a key frame of the last of them. */
typedef struct {
    State *const *states;
    size_t count;
    bool key;
} StateRange;

/* What should be sent next to a subscriber that has state `seq`, or has none if that is 0. There
 * must be a newer one. */
StateRange state_window_range(const StateWindow *window, uint64_t seq);
