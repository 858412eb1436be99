/* The server's clock, estimated from the round trips of `time` commands. Local times are
 * milliseconds on any steady clock. `ServerClock clock = {0}` knows nothing yet. */
#pragma once

enum { SERVER_CLOCK_TRIPS = 16 };

typedef struct {
    double length_ms;
    double offset_ms; /* The server's clock minus ours. */
} RoundTrip;

typedef struct {
    RoundTrip trips[SERVER_CLOCK_TRIPS]; /* Oldest first. */
    int count;
    RoundTrip best;                  /* The shortest of those. */
    double slew_from_ms, slew_at_ms; /* The offset that was in use when it was chosen, and when. */
} ServerClock;

void server_clock_add(ServerClock *clock, double sent_ms, double server_ms, double received_ms);
/* What the server's clock says at `local_ms`, or NAN before the first trip. A small correction is
 * made gradually, so that motion does not jerk. */
double server_clock_read(const ServerClock *clock, double local_ms);
