/* The law of frictionless disks: when two things meet, and what happens then.
 *
 * Every result follows from the stored states passed in, never from the present time. The order of
 * the arithmetic is part of the law: changing it changes every run. */
#pragma once

#include <math.h>

#include "physics/ball.h"
#include "physics/event.h"
#include "physics/scalar.h"

typedef struct {
    double impulse;
    bool safeguard; /* It was made elastic. */
} Impact;

/* When `a` and `b` meet, or infinity. The same bits whichever is given first. */
static inline double disks_pair_time(const Disk *a, const Disk *b) {
    double start = max_d(max_d(a->t, b->t), 0);
    BallSample p = disk_sample(a, start), q = disk_sample(b, start);
    double dx = q.x - p.x, dy = q.y - p.y, dvx = q.vx - p.vx, dvy = q.vy - p.vy;

    /* An approach within rounding, or so slow that its square underflows, is none: a hit could not
     * undo it, and would repeat for ever. */
    double closing = -(dx * dvx + dy * dvy);
    double noise = 0x1p-48 * (fabs(dx) + fabs(dy)) * (disk_speed(a) + disk_speed(b));
    if (closing <= max_d(noise, 0x1p-500)) return INFINITY;

    double contact = square(a->radius + b->radius);
    double apart = dx * dx + dy * dy - contact;
    if (apart <= 0) return start;
    /* Equal to closing^2 - |dv|^2 apart, which would cancel badly for distant balls. */
    double discriminant = (dvx * dvx + dvy * dvy) * contact - square(dx * dvy - dy * dvx);
    if (discriminant <= 0) return INFINITY;
    return start + apart / (closing + sqrt(discriminant));
}

/* How long a point takes to reach the end of [low, high] that it is heading for. */
static inline double disks_time_to_leave(double position, double velocity, double low,
                                         double high) {
    if (velocity == 0) return INFINITY;
    return max_d(((velocity > 0 ? high : low) - position) / velocity, 0);
}

/* The first wall that ball `id` meets. */
static inline Event disks_wall_event(const Disk *disk, uint32_t id, const Box *box) {
    double r = disk->radius;
    double tx = max_d(disk->t + disks_time_to_leave(disk->x, disk->vx, r, box->width - r), 0);
    double ty = max_d(disk->t + disks_time_to_leave(disk->y, disk->vy, r, box->height - r), 0);
    if (tx <= ty) return (Event){tx, id, disk->vx > 0 ? WALL_RIGHT : WALL_LEFT};
    return (Event){ty, id, disk->vy > 0 ? WALL_TOP : WALL_BOTTOM};
}

/* At time 0. */
Disk disk_from_def(const BallDef *def);
/* The same bits whichever ball is given first. */
Impact disks_hit_pair(Disk *a, Disk *b, double t, const Box *box);
Impact disks_hit_wall(Disk *disk, uint32_t wall, double t, const Box *box);
