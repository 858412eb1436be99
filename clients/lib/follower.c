#include "lib/follower.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"

static const double ASKING_PERIOD_MS = 1900; /* Just under that of heartbeats. */
static const double STALE_MS = 250;          /* After the time at which a frame was to be shown. */
/* Falling behind again within RELAPSE_MS halves the rate; CALM_MS without doing so doubles it. */
static const double RELAPSE_MS = 5000, CALM_MS = 30000, MIN_HZ = 0.5;
static const double SLACK_MS =
    100; /* What a frame's delay holds besides the time between frames. */

/* The id comes back in the reply, and so tells when the trip began. */
static void ask_time(Follower *follower, Verdict *verdict, double now_ms) {
    follower->asked_ms = now_ms;
    snprintf(verdict->command, sizeof verdict->command, "{\"cmd\":\"time\",\"id\":%s}",
             number_text(now_ms).text);
}

static void ask_key(const Follower *follower, Verdict *verdict) {
    bool rated = follower->hz > 0;
    snprintf(verdict->command, sizeof verdict->command, "{\"cmd\":\"sync\",\"id\":0%s%s}",
             rated ? ",\"hz\":" : "", rated ? number_text(follower->hz).text : "");
}

static void hear_time(Follower *follower, TimeReply reply, Verdict *verdict, double now_ms) {
    server_clock_add(&follower->clock, reply.sent_ms, reply.server_ms, now_ms);
    bool latest = reply.sent_ms >= follower->asked_ms;
    if (latest && follower->phase == DRAINING) {
        /* All that was waiting on the link came before this answer. */
        follower->phase = AWAITING_KEY;
        if (follower->motion) ask_key(follower, verdict);
    } else if (latest && ++follower->answers < SERVER_CLOCK_TRIPS) {
        ask_time(follower, verdict, now_ms);
    }
}

static void fall_behind(Follower *follower, const Frame *frame, double now_ms) {
    bool relapse = follower->changed_ms > 0 && now_ms - follower->changed_ms < RELAPSE_MS;
    follower->changed_ms = now_ms;
    if (!relapse || !follower->motion) return;
    double hz = 1000 / fmax(frame->delay_ms - SLACK_MS, 1);
    follower->full_hz = fmax(follower->full_hz, hz);
    follower->hz = fmax(hz / 2, MIN_HZ);
}

static bool is_stale(const Follower *follower, const Frame *frame, double now_ms) {
    double age_ms = server_clock_read(&follower->clock, now_ms) - frame->at_ms;
    return frame->running && age_ms > frame->delay_ms + STALE_MS;
}

static void hear_frame(Follower *follower, const Frame *frame, bool missed, Verdict *verdict,
                       double now_ms) {
    follower->motion = frame->motion;
    if (follower->phase == AWAITING_KEY) {
        verdict->keep = frame->key;
        if (frame->key) follower->phase = FOLLOWING;
        return;
    }
    bool stale = is_stale(follower, frame, now_ms);
    if (follower->phase == FOLLOWING && (stale || (missed && !frame->key))) {
        if (stale) fall_behind(follower, frame, now_ms);
        follower->phase = DRAINING;
        ask_time(follower, verdict, now_ms);
    }
    if (follower->phase == DRAINING) {
        verdict->keep = frame->key && !frame->running; /* No other state may follow a pause. */
    } else if (follower->hz < follower->full_hz && now_ms - follower->changed_ms > CALM_MS) {
        follower->changed_ms = now_ms;
        follower->hz = fmin(2 * follower->hz, follower->full_hz);
        ask_key(follower, verdict);
    }
}

Verdict follower_hear(Follower *follower, const Message *message, bool missed, double now_ms) {
    Verdict verdict = {.keep = message->type != MESSAGE_TIME && message->type != MESSAGE_HEARTBEAT};
    if (message->type == MESSAGE_HELLO) {
        *follower = (Follower){.clock = follower->clock, .phase = AWAITING_KEY};
        if (message->hello.permission == MAY_NOTHING) follower->asked_ms = INFINITY;
    }
    if (message->type == MESSAGE_TIME) hear_time(follower, message->time, &verdict, now_ms);
    if (message->type == MESSAGE_FRAME)
        hear_frame(follower, &message->frame, missed, &verdict, now_ms);

    /* While draining, a second question would put off the answer that ends it. */
    bool due = follower->asked_ms == 0 || now_ms - follower->asked_ms > ASKING_PERIOD_MS;
    if (due && follower->phase != DRAINING && !*verdict.command)
        ask_time(follower, &verdict, now_ms);
    return verdict;
}

Verdict follower_hear_published(const Follower *follower, const Message *message, bool missed,
                                double now_ms) {
    bool behind = message->type == MESSAGE_FRAME && !message->frame.key &&
                  (missed || is_stale(follower, &message->frame, now_ms));
    return (Verdict){.keep = !behind};
}
