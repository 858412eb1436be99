/* The law of frictionless disks, version 2, which adds obstacles, gravity, joined sides, thermal
 * walls and a piston. This header says when things meet and what happens then, without the grid.
 *
 * Every result follows from the stored states that are passed in, and never from the present time.
 * The order of the arithmetic is part of the law, since changing it changes every run. */
#pragma once

#include "laws/disks.h"
#include "laws/obstacle_contact.h"

/* The first four fixtures are the sides of the box, as in version 1, whether they are walls or
 * seams. The parts of obstacles follow them. */
#define FIRST_PART (WALL_TOP + 1)

/* The `law_state` of this law. Nothing in it changes during a run. */
typedef struct {
    bool periodic_x, periodic_y, has_thermal_walls;
    double wall_temperature;
    uint32_t seed;
    double largest_radius;
    Parts parts;
} Apparatus;

static inline const Apparatus *apparatus_of(const Balls *balls) { return balls->law_state; }

/* When two balls meet, directly or across a seam, or infinity. If they do meet, `shift` receives
 * what must be added to the place of `b`. The time has the same bits whichever is given first. */
double disks2_pair_time(const Balls *balls, uint32_t a, uint32_t b, Vec2 *shift);
/* The first wall, piston or seam that ball `id` meets. */
Event disks2_side_event(const Balls *balls, uint32_t id);
/* The ball's hit on one part of an obstacle. A hit later than `horizon` may be given an infinite
 * time, which saves work. */
Event disks2_part_event(const Balls *balls, uint32_t id, uint32_t part, double horizon);

/* The result has the same bits whichever ball of a pair is given first. */
Outcome disks2_resolve(Balls *balls, Event event);
