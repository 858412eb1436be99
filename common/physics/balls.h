/* Making the stored state of a world's balls from its definition. A world adds a schedule and
 * totals to this, and an all-pairs engine in the tests can do without them. */
#pragma once

#include "physics/law.h"
#include "physics/time_origin.h"

/* Makes the balls as they are at `t`, a time of the run at which their time origin starts. */
Balls balls_create(const WorldDef *def, double t);
void balls_destroy(Balls *balls, const Law *law);

/* The time origin that goes with balls_create(). */
Origin balls_start_origin(const Balls *balls, double t);
/* Moves the origin forward by its `due`, and shifts all stored times to match. */
void balls_move_origin(Balls *balls, Origin *origin);
