/* Keeps a client from lagging behind the server. It tracks the server's clock, and when frames
 * arrive too late it drops them and asks for a key frame, at a lower rate if that keeps happening.
 *
 * It does no I/O, and its times are milliseconds on the caller's steady clock. A zeroed LagControl
 * is ready for use. */
#pragma once

#include "lib/message.h"
#include "lib/server_clock.h"

typedef struct {
    ServerClock clock;
    /* FOLLOWING passes frames on. DRAINING drops them until the reply to a `time` command shows
     * that the backlog has gone. AWAITING_KEY drops them until a key frame arrives. */
    enum { FOLLOWING, DRAINING, AWAITING_KEY } phase;
    bool motion;         /* The frames come from the motion feed. */
    int time_replies;    /* Replies to `time` on this connection. */
    double requested_ms; /* When `time` was last sent. */
    double changed_ms;   /* When the client last fell behind or raised the rate, or 0. */
    /* The rate to ask for, and the rate to return to. Both are 0 until the rate is first
     * lowered. */
    double hz, full_hz;
} LagControl;

typedef struct {
    bool keep;        /* The message should be passed on. */
    char command[96]; /* A command that the caller must send at once, or "". */
} LagDecision;

/* Call this with every message. `missed` means that earlier frames were dropped unplayed. */
LagDecision lag_control_update(LagControl *lag, const Message *message, bool missed, double now_ms);
/* Does the same for a published feed, which takes no commands. After a message that is not kept,
 * the caller must wait for the feed's next `hello`. */
LagDecision lag_control_update_published(const LagControl *lag, const Message *message, bool missed,
                                         double now_ms);
