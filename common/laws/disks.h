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

/* The first wall that ball `id` meets. */
Event disks_wall_event(const Disk *disk, uint32_t id, const Box *box);
/* The result has the same bits whichever ball is given first. */
Impact disks_hit_pair(Disk *a, Disk *b, double t, const Box *box);
Impact disks_hit_wall(Disk *disk, uint32_t wall, double t, const Box *box);

/* These parts of the law's table serve other laws too. */
void disks_grow_box(Box *box, double ball_area);
double disks_draw_velocity(Random *random, double variance);
