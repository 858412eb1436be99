/* Checks the starting positions of balls, and chooses random ones. Nothing here compares all pairs
 * of balls. */
#pragma once

#include "base/error.h"
#include "physics/ball.h"
#include "physics/random.h"

/* Fails if a ball is outside the box or if some overlap. The error's field is "balls", and its
 * items are the ball or one overlapping pair; the message also counts the pairs. Balls may touch,
 * to within rounding, so any sample of a world passes. */
bool placement_check(double width, double height, const BallDef *balls, uint32_t count,
                     Error *error);

/* Gives random positions to balls[fixed] up to balls[count - 1], which share one radius, clear of
 * the first `fixed` balls and of each other. It always ends, and fits as many balls as a hexagonal
 * lattice would. If there are more, it fails with the field "n" and says how many it can place in
 * all. */
bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error);

/* Fails unless balls[id] is inside the box and clear of the rest. The message names any ball that
 * it overlaps. */
bool placement_check_one(double width, double height, const BallDef *balls, uint32_t count,
                         uint32_t id, Error *error);

/* These are placement_check() and placement_check_one() without the box, for a table of another
 * shape. If `ids` is not NULL, errors call balls[i] by the number ids[i]. */
bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error);
bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error);
