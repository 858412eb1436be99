/* Asks an edge the time over HTTP, on a thread of its own, since its WebSocket takes no commands.
 */
#pragma once

#include "lib/address.h"

typedef struct EdgeClock EdgeClock;

/* Called on that thread. The first and last times are clock_now_ns() in milliseconds. */
typedef void EdgeTrip(void *user, double sent_ms, double edge_ms, double received_ms);

/* Makes a burst of round trips at once, and a few more every half minute. NULL if it cannot. */
EdgeClock *edge_clock_start(const Address *address, EdgeTrip *on_trip, void *user);
/* Does not wait for an answer that is on its way. Accepts NULL. */
void edge_clock_stop(EdgeClock *clock);
