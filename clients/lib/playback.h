/* The table at an instant a little behind the server's clock, from a key frame and the changes that
 * follow it. tests/samples/playback.json has the rules, which the page's player keeps too.
 *
 * `Playback playback = {0}` is an empty one. Times are milliseconds on the server's clock. */
#pragma once

#include "lib/message.h"

typedef struct {
    Frame shown;    /* The figures of the instant. Its `changes` hold each ball's latest, by id. */
    Message *scene; /* The last that came with a frame that has been reached, or NULL. */

    double instant_ms;
    struct {
        double at_ms, t, tick;
    } reached;             /* Of the last frame at or before the instant. */
    Message *first, *last; /* The frames after it. */
    size_t waiting;
    size_t applied; /* How many changes of `first` have taken effect. */
} Playback;

/* Frees everything and leaves an empty playback. */
void playback_clear(Playback *playback);
/* Takes over `message`, a frame. One that does not follow from those before it is dropped. */
void playback_add(Playback *playback, Message *message);
/* Goes to the instant to show at `now_ms`. It never goes back, nor guesses past the newest frame.
 */
void playback_advance(Playback *playback, double now_ms);

/* NULL if there is none. */
const Frame *playback_newest(const Playback *playback);
/* Whether a later instant may differ from this one, even with no more frames. */
bool playback_moving(const Playback *playback);

typedef struct {
    double x, y, vx, vy;
    bool pocketed;
} BallMotion;

/* `id` is less than `shown.count`. */
BallMotion playback_ball(const Playback *playback, size_t id);
