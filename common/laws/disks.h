/* The law of frictionless disks, version 1: when two things meet, and what happens then.
 *
 * Every result follows from the stored states that are passed in, and never from the present time.
 * The order of the arithmetic is part of the law, since changing it changes every run. */
#pragma once

#include "physics/law.h"
#include "physics/scalar.h"

/* The fixtures of this law. */
#define WALL_LEFT (FIRST_FIXTURE + 0)
#define WALL_RIGHT (FIRST_FIXTURE + 1)
#define WALL_BOTTOM (FIRST_FIXTURE + 2)
#define WALL_TOP (FIRST_FIXTURE + 3)

typedef struct {
    double impulse;
    bool safeguard; /* As in Outcome. */
} Impact;

/* When `a` and `b` meet, or infinity. The result has the same bits whichever is given first. */
static inline double disks_pair_time(const Disk *a, const Disk *b) {
    double start = max_d(max_d(a->t, b->t), 0);
    BallSample p = disk_sample(a, start), q = disk_sample(b, start);
    double dx = q.x - p.x, dy = q.y - p.y, dvx = q.vx - p.vx, dvy = q.vy - p.vy;

    /* An approach does not count if it is within rounding, or so slow that its square underflows.
     * A collision could not undo it, and so would repeat for ever. */
    double closing = -(dx * dvx + dy * dvy);
    double noise = 0x1p-48 * (fabs(dx) + fabs(dy)) * (disk_speed(a) + disk_speed(b));
    if (closing <= max_d(noise, 0x1p-500)) return INFINITY;

    double contact = square(a->radius + b->radius);
    double apart = dx * dx + dy * dy - contact;
    if (apart <= 0) return start;
    /* This equals closing^2 - |dv|^2 apart, a form that would cancel badly for distant balls. */
    double discriminant = (dvx * dvx + dvy * dvy) * contact - square(dx * dvy - dy * dvx);
    if (discriminant <= 0) return INFINITY;
    return start + apart / (closing + sqrt(discriminant));
}

/* The first wall that ball `id` meets. */
Event disks_wall_event(const Disk *disk, uint32_t id, const Box *box);
/* The result has the same bits whichever ball is given first. */
Impact disks_hit_pair(Disk *a, Disk *b, double t, const Box *box);
Impact disks_hit_wall(Disk *disk, uint32_t wall, double t, const Box *box);

/* These parts of the law's table serve other laws too. */
void disks_grow_box(Box *box, double ball_area);
double disks_draw_velocity(Random *random, double variance);
