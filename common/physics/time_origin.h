/* The time origin, from which balls and events count their times. Rounding a time misplaces a ball
 * in proportion to that time, so the origin moves up before any ball can have gone far.
 *
 * This is part of the law: its moves follow from the stored states alone. */
#pragma once

#include "laws/disks.h"

typedef struct {
    double high, low; /* Their sum is the origin, to twice a double's precision. */
    double due;       /* When it next moves, counted from itself. */
    double range;     /* How far the fastest ball may go between moves. Fixed by the scene. */
} Origin;

Origin origin_start(const Disk *disks, uint32_t count, const Box *box);
/* Moves to `due`, and shifts every ball's time to match. */
void origin_move(Origin *origin, Disk *disks, uint32_t count);
/* Brings the next move forward if `disk`, just hit, is too fast for it. */
void origin_limit_for(Origin *origin, const Disk *disk);

/* A time of the run, counted from the origin. */
static inline double origin_local(const Origin *origin, double t) {
    return (t - origin->high) - origin->low;
}
/* The earliest time of the run that origin_local() puts at or after `local`. */
double origin_absolute(const Origin *origin, double local);
