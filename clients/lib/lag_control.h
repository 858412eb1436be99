/* Keeps a client in step with the server. It tracks the server's clock, and when frames arrive too
 * late it drops them and asks for a key frame, at a lower rate if that keeps happening.
 *
 * It does no I/O, and its times are milliseconds on the caller's steady clock. Each struct here is
 * ready for use when it is zeroed, and a StreamSync must be zeroed again for each connection. */
#pragma once

#include "lib/message.h"

enum { SERVER_CLOCK_TRIPS = 16 };

typedef struct {
    double length_ms;
    double offset_ms; /* The server's clock minus ours. */
} RoundTrip;

/* An estimate of the server's clock, from the round trips of `time` commands. */
typedef struct {
    RoundTrip trips[SERVER_CLOCK_TRIPS]; /* Oldest first. */
    int count;
    /* The shortest of the trips, which gives the most accurate offset. */
    RoundTrip best;
    /* The offset that was in use when `best` was last chosen, and the local time of that choice. */
    double slew_from_ms, slew_at_ms;
} ServerClock;

void server_clock_add(ServerClock *clock, double sent_ms, double server_ms, double received_ms);
/* Returns the server's time at `local_ms`, or NAN before the first trip. A small correction is made
 * gradually, so that motion does not jerk. */
double server_clock_read(const ServerClock *clock, double local_ms);

/* Finds where to start reading a published feed, which may begin anywhere and may have gaps.
 * docs/cluster.md gives the rules. Every message of any other feed is accepted. */
typedef struct {
    bool published; /* The feed comes from an edge, which must be sent nothing. */
    uint64_t serial;
    enum { SYNC_LOST, SYNC_JOINING, SYNC_FOLLOWING } phase;
} StreamSync;

/* Returns whether a message should be read. Call it with every message, as a C string. */
bool stream_sync_accept(StreamSync *stream_sync, const char *text);
/* Records that a message was missed. Nothing is accepted until the feed's next `hello`. */
void stream_sync_lose(StreamSync *stream_sync);

typedef struct {
    ServerClock clock;
    /* FOLLOWING passes frames on. DRAINING drops them until the reply to a `time` command shows
     * that the backlog has gone. AWAITING_KEY drops them until a key frame arrives. */
    enum { FOLLOWING, DRAINING, AWAITING_KEY } phase;
    bool motion;         /* The frames come from the motion feed. */
    int time_replies;    /* Replies to `time` on this connection. */
    double requested_ms; /* When `time` was last sent. */
    double changed_ms;   /* When the client last fell behind or raised the rate, or 0. */
    /* The rate to ask for, and the rate to return to. Both are 0 until the rate is lowered. */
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
