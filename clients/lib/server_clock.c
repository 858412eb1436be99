#include "lib/server_clock.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* An error larger than this cannot be jitter, and is corrected at once. */
static const double STEP_MS = 50;
/* A smaller error is corrected by this many milliseconds in each millisecond. */
static const double SLEW = 0.05;

static double offset_at(const ServerClock *clock, double local_ms) {
    double error_ms = clock->best.offset_ms - clock->slew_from_ms;
    double max_slew_ms = SLEW * fmax(local_ms - clock->slew_at_ms, 0);
    if (fabs(error_ms) > STEP_MS || fabs(error_ms) <= max_slew_ms) return clock->best.offset_ms;
    return clock->slew_from_ms + copysign(max_slew_ms, error_ms);
}

void server_clock_add(ServerClock *clock, double sent_ms, double server_ms, double received_ms) {
    RoundTrip trip = {received_ms - sent_ms, server_ms - (sent_ms + received_ms) / 2};
    clock->slew_from_ms = clock->count > 0 ? offset_at(clock, received_ms) : trip.offset_ms;
    clock->slew_at_ms = received_ms;

    /* If the trips' lengths cannot explain the disagreement, a clock has jumped: forget old
     * trips. */
    double tolerance_ms = (trip.length_ms + clock->best.length_ms) / 2 + STEP_MS;
    if (fabs(trip.offset_ms - clock->best.offset_ms) > tolerance_ms) clock->count = 0;
    if (clock->count == SERVER_CLOCK_TRIPS)
        memmove(clock->trips, clock->trips + 1, (size_t)--clock->count * sizeof(RoundTrip));
    assert(clock->count < SERVER_CLOCK_TRIPS);
    clock->trips[clock->count++] = trip;

    clock->best = clock->trips[0];
    for (int i = 1; i < clock->count; i++) {
        if (clock->trips[i].length_ms <= clock->best.length_ms) clock->best = clock->trips[i];
    }
}

double server_clock_read(const ServerClock *clock, double local_ms) {
    return clock->count > 0 ? local_ms + offset_at(clock, local_ms) : NAN;
}
