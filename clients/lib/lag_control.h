/* Keeps a link at the present. It asks the server the time, and when frames arrive stale it drops
 * them and asks for a key frame, at a lower rate if that keeps happening. It does no I/O: times are
 * milliseconds on the caller's steady clock. `Follower follower = {0}` is a new one. */
#pragma once

#include "lib/message.h"
#include "lib/server_clock.h"

typedef struct {
    ServerClock clock;
    enum { FOLLOWING, DRAINING, AWAITING_KEY } phase;
    bool motion;         /* Whether the frames are of the motion feed. */
    int time_replies;    /* To `time`, on this link. */
    double requested_ms; /* When `time` was last sent. */
    double changed_ms;   /* When it last fell behind or raised the rate, or 0. */
    double hz, full_hz;  /* The rate to ask for, and the one to return to; 0 until it is lowered. */
} LagControl;

typedef struct {
    bool keep;        /* Whether the message is to be passed on. */
    char command[96]; /* To be sent at once, unless it is "". */
} LagDecision;

/* Give it every message. `missed` says that frames before this one were thrown away unplayed. */
LagDecision lag_control_update(LagControl *lag, const Message *message, bool missed, double now_ms);
/* Likewise on a published feed, where nothing can be asked for. After a message that is not kept,
 * the caller must wait for the feed to begin again. */
LagDecision lag_control_update_published(const LagControl *lag, const Message *message, bool missed,
                                         double now_ms);
