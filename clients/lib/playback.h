/* Smooth motion from states that arrive unevenly. Each state of a running table is shown a little
 * after it arrives, at the spacing that the server gave them, and frames blend the two around them.
 * A paused table and a new run are shown at once, as they are.
 *
 * `Playback playback = {0}` is an empty one. All times are on one clock of the caller's. */
#pragma once

#include "lib/message.h"

enum {
    PLAYBACK_CAPACITY = 32,
    PLAYBACK_MARGIN_MS = 25, /* How late a state may be without a stutter. */
};

typedef struct {
    Message *message;
    double show_ms; /* When it is shown unblended. */
    double at_ms;   /* When the server first had the table at this `t`. */
} PlaybackEntry;

typedef struct {
    PlaybackEntry entries[PLAYBACK_CAPACITY]; /* Oldest first. */
    int count;
} Playback;

/* A moment between two states of one run. Valid until the playback next changes. */
typedef struct {
    const StateMessage *from, *to;
    double share; /* From 0, at `from`, to 1. */
} Blend;

/* Frees the states and leaves an empty playback. */
void playback_clear(Playback *playback);
/* Takes over `message`, a state whose `arrived_ns` is set. */
void playback_add(Playback *playback, Message *message);

/* NULL if there is none. */
const StateMessage *playback_newest(const Playback *playback);
/* Whether a later frame would differ from the one at `now_ns`, even with no more states. */
bool playback_moving(const Playback *playback, uint64_t now_ns);
/* What to show at `now_ns`; it never guesses past the newest state. Needs at least one. */
Blend playback_blend(const Playback *playback, uint64_t now_ns);

BallMotion blend_ball(Blend blend, size_t id);
