#include "lib/playback.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static const double MAX_DELAY_MS = 2100, PAUSED_DELAY_MS = 150;
/* Balls under gravity are moved towards a key frame that is at most this far ahead. */
static const double MAX_BLEND_MS = 250;
/* In less simulated time than this, their speeds could overflow. */
static const double MIN_BLEND_TIME = 1e-30;
/* When the queue exceeds either limit, frames are played early, so that memory stays bounded. */
static const double MAX_QUEUE_MS = 3000;
enum { MAX_WAITING = 4096 };

static Frame *frame_of(Link *link) { return &CONTAINER_OF(link, Message, link)->frame; }

void playback_clear(Playback *playback) {
    while (playback->queue.first) message_destroy(message_of(list_take(&playback->queue)));
    message_destroy(playback->scene);
    free(playback->shown.changes);
    *playback = (Playback){0};
}

static void apply_changes(Playback *playback, double until) {
    const Frame *next = frame_of(playback->queue.first);
    for (; playback->applied < next->count; playback->applied++) {
        const BallChange *change = &next->changes[playback->applied];
        if (change->t > until) return;
        if (change->id < playback->shown.count) playback->shown.changes[change->id] = *change;
    }
}

static void play_first(Playback *playback) {
    Frame *frame = frame_of(playback->queue.first), before = playback->shown;
    if (!frame->key) apply_changes(playback, INFINITY);
    playback->shown = *frame;
    playback->shown.scene = NULL;
    if (frame->key) {
        frame->changes = before.changes; /* The old array is freed with the message. */
    } else {
        playback->shown.changes = before.changes;
        playback->shown.count = before.count;
    }
    if (frame->scene) {
        message_destroy(playback->scene);
        playback->scene = frame->scene;
        frame->scene = NULL;
    }
    playback->reached.at_ms = frame->at_ms;
    playback->reached.t = frame->t;
    playback->reached.tick = frame->tick;
    playback->reached.width = frame->width;
    playback->instant_ms = fmax(playback->instant_ms, frame->at_ms);
    playback->applied = 0;
    message_destroy(message_of(list_take(&playback->queue)));
}

static bool overfull(const List *queue) {
    return queue->count > MAX_WAITING ||
           frame_of(queue->last)->at_ms - frame_of(queue->first)->at_ms > MAX_QUEUE_MS;
}

/* Returns whether a frame replaces the balls of a running table while no time passes, as after an
 * edit. To wait for its own `at` would stop the picture for a part of a tick. */
static bool is_edit(const Frame *frame, const Frame *last) {
    return frame->motion && frame->key && frame->running && last->running &&
           frame->run == last->run && frame->t == last->t;
}

void playback_add(Playback *playback, Message *message) {
    assert(message->type == MESSAGE_FRAME);
    const Frame *newest = playback_newest(playback);
    Frame *frame = &message->frame;
    if (!frame->key && (!newest || newest->run != frame->run)) {
        message_destroy(message);
        return;
    }
    if (newest && (frame->at_ms < newest->at_ms || is_edit(frame, newest)))
        frame->at_ms = newest->at_ms;
    list_append(&playback->queue, &message->link);
    if (!newest) play_first(playback);
    while (playback->queue.first && overfull(&playback->queue)) play_first(playback);
}

/* A pile under gravity has more hits than the feed can list, so it comes as key frames alone.
 * Returns whether `next` is such a frame, which the balls should be moved towards. */
static bool can_blend(const Playback *playback, const Frame *next) {
    const Frame *shown = &playback->shown;
    return next->motion && next->running && next->width > 0 && next->run == shown->run &&
           next->count == shown->count && next->count > 0 && next->changes[0].ay != 0 &&
           next->at_ms - playback->reached.at_ms <= MAX_BLEND_MS &&
           next->t - playback->reached.t >= MIN_BLEND_TIME;
}

/* Sends each ball in a straight line to its place in `next`, unless that is across a seam. */
static void aim_at(Playback *playback, const Frame *next) {
    double t = playback->shown.t, duration = next->t - t;
    for (size_t id = 0; id < next->count; id++) {
        BallMotion from = playback_ball(playback, id);
        double dx = next->changes[id].x - from.x, dy = next->changes[id].y - from.y;
        double vx = fabs(dx) > next->width / 2 ? from.vx : dx / duration;
        playback->shown.changes[id] =
            (BallChange){.id = id, .t = t, .x = from.x, .y = from.y, .vx = vx, .vy = dy / duration};
    }
    playback->applied = next->count;
}

static void interpolate_towards(Playback *playback, const Frame *next) {
    double elapsed_ms = playback->instant_ms - playback->reached.at_ms;
    double span_ms = next->at_ms - playback->reached.at_ms;
    double t = playback->reached.t, tick = playback->reached.tick;
    playback->shown.t = t + (next->t - t) * elapsed_ms / span_ms;
    playback->shown.tick = tick + floor((next->tick - tick) * elapsed_ms / span_ms);
    double width = playback->reached.width;
    double travel = playback->shown.piston_speed * (playback->shown.t - t);
    playback->shown.width = width + fmin(fmax(next->width - width, -travel), travel);
    apply_changes(playback, playback->shown.t);
}

void playback_advance(Playback *playback, double now_ms) {
    if (!playback->queue.last) return;
    const Frame *newest = frame_of(playback->queue.last);
    double delay_ms = fmin(newest->delay_ms, newest->running ? MAX_DELAY_MS : PAUSED_DELAY_MS);
    playback->instant_ms = fmax(playback->instant_ms, fmin(now_ms - delay_ms, newest->at_ms));
    while (playback->queue.first && frame_of(playback->queue.first)->at_ms <= playback->instant_ms)
        play_first(playback);

    /* There is nothing to interpolate before the frame of a command, which takes no simulated time,
     * or before most key frames, which do not say what led up to them. */
    const Frame *next = playback->queue.first ? frame_of(playback->queue.first) : NULL;
    if (!next || !playback->shown.running || next->t <= playback->reached.t) return;
    if (next->key && !can_blend(playback, next)) return;
    if (next->key && playback->applied == 0) aim_at(playback, next);
    interpolate_towards(playback, next);
}

const Frame *playback_newest(const Playback *playback) {
    if (playback->queue.last) return frame_of(playback->queue.last);
    return playback->shown.changes ? &playback->shown : NULL;
}

bool playback_moving(const Playback *playback) { return playback->queue.first != NULL; }

BallMotion playback_ball(const Playback *playback, size_t id) {
    assert(id < playback->shown.count);
    const BallChange *from = &playback->shown.changes[id];
    double since = playback->shown.t - from->t;
    return (BallMotion){from->x + (from->vx + from->ax * since / 2) * since,
                        from->y + (from->vy + from->ay * since / 2) * since,
                        from->vx + from->ax * since, from->vy + from->ay * since, from->pocketed};
}
