/* Gives each state the changes of motion that led to it, while anyone follows the motion feed. It
 * belongs to whoever drives the table. */
#pragma once

#include "table/table.h"

/* Set the first, and leave the rest zero. */
typedef struct {
    const atomic_uint *followers;
    MotionLog log;
    TableStatus last; /* Of the last state filled. */
} Tracker;

/* For a table that has not moved since its last state: takes in followers who have come meanwhile.
 */
void tracker_arm(Tracker *tracker, World *world);
/* Moves the log into `state`, just sampled from `world`, and begins the next. */
void tracker_fill(Tracker *tracker, World *world, State *state);
/* Once the world will advance no more. */
void tracker_clear(Tracker *tracker);
