/* Gives each state the changes of motion that led to it, while anyone follows the motion feed. It
 * belongs to whoever drives the table. */
#pragma once

#include "table/table.h"

/* Set the first, and leave the rest zero. */
typedef struct {
    const atomic_uint *followers;
    MotionLog log;
    TableStatus last; /* Of the last state filled. */
} MotionRecorder;

/* For a table that has not moved since its last state: takes in followers who have come meanwhile.
 */
void motion_recorder_arm(MotionRecorder *motion_recorder, World *world);
/* Moves the log into `state`, just sampled from `world`, and begins the next. */
void motion_recorder_fill(MotionRecorder *motion_recorder, World *world, State *state);
/* Once the world will advance no more. */
void motion_recorder_clear(MotionRecorder *motion_recorder);
