/* The time origin, from which balls and events count their times. Rounding a time misplaces a ball
 * in proportion to that time, so the origin moves forward before any ball can have gone far.
 *
 * The origin's moves affect trajectories, so they are frozen with the laws. They follow from the
 * stored states alone. */
#pragma once

#include "physics/ball.h"
#include "physics/scalar.h"

typedef struct {
    double high, low; /* Their sum is the origin, to twice a double's precision. */
    double due;       /* The time of the next move, counted from the origin. */
    /* How far the fastest ball may go between moves. It depends only on the scene. */
    double range;
    double gain; /* The most speed that a ball can gain between two of its events, by falling. */
} Origin;

Origin origin_start(const Disk *disks, uint32_t count, const Box *box);
/* Sets `gain` in an origin that has just been started. */
void origin_allow_for_gain(Origin *origin, double gain, const Disk *disks, uint32_t count);
/* Moves the origin forward by `due`, and shifts every ball's time to match. */
void origin_move(Origin *origin, Disk *disks, uint32_t count);
/* Brings the next move forward if `disk`, which has just been hit, would go too far before it. */
void origin_limit_for(Origin *origin, const Disk *disk);

/* Converts a time of the run to a time counted from the origin. */
static inline double origin_local(const Origin *origin, double t) {
    return (t - origin->high) - origin->low;
}
/* Returns the earliest time of the run that origin_local() puts at or after `local`. */
double origin_absolute(const Origin *origin, double local);
