/* Distances in an experiment, for judging the engine. They use the C library's trigonometry, and
 * share no code with the laws. */
#pragma once

#include "physics/law.h"

/* The distance between two centres, or between their nearest images if sides are joined. */
double geometry_between(const WorldDef *def, BallSample a, BallSample b);
/* The distance from a centre to the nearest wall that exists, or infinity if all sides are joined.
 * It is negative outside the box. `width` is the present one. */
double geometry_to_walls(const WorldDef *def, double width, BallSample at);
/* The distance from a centre to the nearest image of an obstacle. It is negative inside a peg. */
double geometry_to_obstacle(const WorldDef *def, const Obstacle *obstacle, BallSample at);
/* How far the law itself lets a ball of that radius into an obstacle. That is nothing, unless the
 * obstacle is an arc that the ball fills. */
double geometry_allowed_overlap(const Obstacle *obstacle, double radius);
/* How far a centre is beyond a seam. It is 0 or less for a position that is wrapped. */
double geometry_beyond_seams(const WorldDef *def, BallSample at);
