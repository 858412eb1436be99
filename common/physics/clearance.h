/* Finds the obstacles that a stationary ball overlaps, for checking and placing balls. It looks
 * across seams, and passes over obstacles that are open. */
#pragma once

#include "physics/experiment.h"
#include "physics/grid.h"
#include "physics/portable_math.h"
#include "physics/spatial_hash.h"

typedef struct Clearance Clearance;

/* Returns NULL if no obstacle is in the way of anything. The other functions accept that. */
Clearance *clearance_create(Space space, const Obstacle *obstacles, uint32_t count);
void clearance_destroy(Clearance *clearance);

typedef struct {
    uint32_t obstacle;
    double depth;
    Vec2 out; /* The unit vector along which the ball would leave the obstacle soonest. */
} Intrusion;

/* Whether the ball overlaps an obstacle by more than a sample of a running world can. */
bool clearance_is_blocked(const Clearance *clearance, const BallDef *ball);
/* The same, but it also describes the deepest overlap. */
bool clearance_find_deepest(const Clearance *clearance, const BallDef *ball, Intrusion *deepest);

/* The size of the largest of its coordinates and its radius, which decides how they round. */
double clearance_scale(const Obstacle *obstacle);
/* The smallest rectangle that holds the obstacle. */
Rect clearance_bounds(const Obstacle *obstacle);
