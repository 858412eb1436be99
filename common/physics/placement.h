/* Where balls may start. Nothing here compares all pairs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "physics/ball.h"
#include "physics/random.h"

/* Fails, blaming "balls", if one is outside the box or some overlap; it names one pair and says how
 * many there are. Touching is legal, to rounding, so any sample of a world passes. */
bool placement_check(double width, double height, const BallDef *balls, uint32_t count,
                     Error *error);

/* Gives random positions to balls[fixed] up to balls[count - 1], which share one radius, clear of
 * the first `fixed` and of each other. It always ends, and fits as many as a hexagonal lattice
 * would. Beyond that it fails, blaming "n", and says how many balls in all it can place. */
bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error);

/* Fails, naming the other ball, unless balls[id] is inside the box and clear of the rest. */
bool placement_check_one(double width, double height, const BallDef *balls, uint32_t count,
                         uint32_t id, Error *error);

/* The two checks above without the box, for a table of another shape. `ids`, if not NULL, gives the
 * numbers by which errors call the balls. */
bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error);
bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error);
