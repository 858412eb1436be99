#include "lib/playback.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"

static const double LONGEST_BLEND_MS = 2000;
/* Each state corrects this share of the schedule's error, so that jitter averages out, unless the
 * error is too large to be jitter. */
static const double CORRECTION = 0.05, LARGEST_JITTER_MS = 100;

static double to_ms(uint64_t ns) { return (double)ns / NS_PER_MS; }

static void drop_oldest(Playback *playback) {
    message_destroy(playback->entries[0].message);
    playback->count--;
    memmove(playback->entries, playback->entries + 1, playback->count * sizeof(PlaybackEntry));
}

void playback_clear(Playback *playback) {
    while (playback->count > 0) drop_oldest(playback);
}

static bool follows(const StateMessage *before, const StateMessage *state) {
    return before && before->running && state->running && before->run == state->run &&
           before->n == state->n && before->t <= state->t;
}

static double schedule(const Playback *playback, double at_ms, double now_ms) {
    const PlaybackEntry *last = &playback->entries[playback->count - 1];
    double gap_ms = fmin(fmax(at_ms - last->at_ms, 0), LONGEST_BLEND_MS);
    double ideal_ms = now_ms + gap_ms + PLAYBACK_MARGIN_MS;
    double steady_ms = last->show_ms + gap_ms;
    double error_ms = ideal_ms - steady_ms;
    bool in_step = playback->count > 1 && fabs(error_ms) < LARGEST_JITTER_MS;
    return in_step ? steady_ms + CORRECTION * error_ms : ideal_ms;
}

/* Drops the states that are of no more use once another is to be shown at `show_ms`. */
static void make_way(Playback *playback, double show_ms, double now_ms) {
    /* When states come faster again, as after a stall, the picture skips ahead to the newest. */
    bool overtaken = playback->entries[playback->count - 1].show_ms > show_ms;
    while (playback->count == PLAYBACK_CAPACITY ||
           (playback->count > 1 && (overtaken || playback->entries[1].show_ms <= now_ms)))
        drop_oldest(playback);
    /* The picture has been waiting on the only state, so the blend starts from now. */
    if (playback->count == 1) playback->entries[0].show_ms = now_ms;
}

void playback_add(Playback *playback, Message *message) {
    const StateMessage *state = &message->state, *before = playback_newest(playback);
    double now_ms = to_ms(message->arrived_ns), show_ms = now_ms;
    if (!follows(before, state)) {
        playback_clear(playback);
    } else if (before->t == state->t) { /* A command made it, between ticks. */
        PlaybackEntry *last = &playback->entries[playback->count - 1];
        message_destroy(last->message);
        last->message = message;
        return;
    } else {
        show_ms = schedule(playback, state->at_ms, now_ms);
        make_way(playback, show_ms, now_ms);
    }
    playback->entries[playback->count++] = (PlaybackEntry){message, show_ms, state->at_ms};
}

const StateMessage *playback_newest(const Playback *playback) {
    return playback->count > 0 ? &playback->entries[playback->count - 1].message->state : NULL;
}

bool playback_moving(const Playback *playback, uint64_t now_ns) {
    return playback->count > 1 && playback->entries[playback->count - 1].show_ms > to_ms(now_ns);
}

Blend playback_blend(const Playback *playback, uint64_t now_ns) {
    double now_ms = to_ms(now_ns);
    const PlaybackEntry *from = playback->entries, *last = from + playback->count - 1;
    while (from < last && from[1].show_ms <= now_ms) from++;
    if (from == last || now_ms <= from->show_ms)
        return (Blend){&from->message->state, &from->message->state, 0};
    const PlaybackEntry *to = from + 1;
    double share = (now_ms - from->show_ms) / (to->show_ms - from->show_ms);
    return (Blend){&from->message->state, &to->message->state, share};
}

BallMotion blend_ball(Blend blend, size_t id) {
    BallMotion from = blend.from->balls[id], to = blend.to->balls[id];
    /* A velocity changes all at once, so the ball never had the values in between. */
    BallMotion ball = blend.share < 0.5 ? from : to;
    ball.x = from.x * (1 - blend.share) + to.x * blend.share;
    ball.y = from.y * (1 - blend.share) + to.y * blend.share;
    return ball;
}
