/* Estimates the server's clock from the round trips of `time` commands. Local times are
 * milliseconds on any steady clock. A zeroed ServerClock has no estimate yet. */
#pragma once

enum { SERVER_CLOCK_TRIPS = 16 };

typedef struct {
    double length_ms;
    double offset_ms; /* The server's clock minus ours. */
} RoundTrip;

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
