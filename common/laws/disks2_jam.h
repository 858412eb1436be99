/* Telling a jam from a long burst of hits, under version 2. */
#pragma once

#include "physics/schedule.h"

/* Whether ball `id`, which has just been hit, is in a cluster of touching balls that cannot part.
 * That is so if the cluster closes on itself through a seam, or if the pushes of the walls and
 * obstacles that it touches can cancel. */
bool disks2_is_jammed(Schedule *schedule, uint32_t id);
