/* A growing set of balls that stand still, for asking what a new one would overlap. Its cells are
 * hashed, so its cost depends on neither the size of the table nor how the balls cluster. */
#pragma once

#include <stdint.h>

#include "physics/ball.h"

typedef struct Occupancy Occupancy;

/* Borrows `balls`, none of which is in the set yet. Size classes count up from `base_radius`. */
Occupancy *occupancy_create(const BallDef *balls, uint32_t count, double base_radius,
                            double longer_side);
void occupancy_destroy(Occupancy *occupancy);
void occupancy_add(Occupancy *occupancy, uint32_t id);

/* Counts the members that overlap `ball` by more than touching does, up to `most`, and puts one of
 * them in `example`. It is quick unless some member is of a smaller size class than `ball`. */
uint32_t occupancy_overlaps(const Occupancy *occupancy, const BallDef *ball, uint32_t most,
                            uint32_t *example);
