/* The right wall, which may make one stroke. Its path is known in advance, unless it stalls.
 *
 * Where the wall is and when it stalls affect trajectories, so they are frozen with the laws. */
#pragma once

#include "base/buffer.h"
#include "physics/ball.h"
#include "physics/experiment.h"
#include "physics/time_origin.h"

/* The wall is at `from` before `start`, moves at `velocity` until `stop`, and is then at `to`.
 * Those times are counted from the time origin. Without a stroke they are both 0. */
typedef struct {
    double from, to, velocity, start, stop;
    double run_start; /* The stroke's start as a time of the run. */
    bool stalled;

    /* The hits that the mean force is next taken from, and the time from which they count. */
    uint64_t hits;
    double impulse, since;
} Piston;

/* Makes the right wall of a box of that width, for a world whose time origin is at `t`. */
Piston piston_make(double width, Stroke stroke, double t);
/* Counts the piston's times from `origin`, which has just moved forward by `shift`. */
void piston_follow_origin(Piston *piston, const Origin *origin, double shift);

static inline bool piston_is_moving(const Piston *piston, double t) {
    return piston->start <= t && t < piston->stop;
}

static inline double piston_width(const Piston *piston, double t) {
    if (t >= piston->stop) return piston->to;
    return piston->from + piston->velocity * max_d(t - piston->start, 0);
}

/* Counts a hit at `t` on the moving piston, which `disks` are now past. Returns true if the piston
 * stalls there. The caller must then move the time origin to `t`, and predict all events again. */
bool piston_count_hit(Piston *piston, double t, double impulse, const Disk *disks, uint32_t count,
                      double gravity, double height);

void piston_save(const Piston *piston, Buffer *out);
/* Reads into a piston that was made from the same stroke. It marks `in` broken if the values are
 * impossible. */
void piston_restore(Piston *piston, const Origin *origin, Unpacker *in);
