/* Keeps a slow reader of a WebSocket near the present. A client's library may buffer far more than
 * the client has dealt with, so a socket with room does not show that its reader keeps up. But the
 * library answers a ping only when it has read that far. We therefore put pings among a feed's
 * messages, and hold the feed back while a pong is late. A client that has never answered one is
 * never held back. The caller supplies the time. `FlowControl flow = {0}` is a new one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t serial;     /* The payload of the latest ping. */
    bool awaits_pong;    /* That ping has not been answered. */
    bool ping_due;       /* The caller should write it, and then call flow_control_pinged(). */
    uint64_t ping_ns;    /* When it was first written. */
    uint64_t since_ping; /* The number of messages that have followed it. */
    uint64_t window;     /* The most that may follow an unanswered ping, or 0 for no limit. */
    uint64_t min_round_trip_ns; /* It is 0 until the first pong. */
    uint64_t message_ns;        /* When the last message was sent. */
} FlowControl;

/* Returns whether the feed's next message should wait. It never waits for more than 2 s. */
bool flow_control_holds(const FlowControl *flow, uint64_t now_ns);
/* Counts one of the feed's messages, which may make a ping due. */
void flow_control_sent(FlowControl *flow, uint64_t now_ns);
void flow_control_pinged(FlowControl *flow, uint64_t now_ns);
/* Takes a pong. One that does not answer the latest ping is ignored. */
void flow_control_pong(FlowControl *flow, uint32_t serial, uint64_t now_ns);
