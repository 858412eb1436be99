/* Tells a burst of hits that will end from one that cannot. */
#pragma once

#include "physics/schedule.h"

/* Whether ball `id`, just hit, is part of a chain of touching balls between opposite walls. Without
 * one, the walls' pushes cannot cancel, and the balls must part in the end. */
bool is_jammed(Schedule *schedule, const Disk *disks, uint32_t count, const Box *box, uint32_t id);
