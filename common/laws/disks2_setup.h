/* Setting up a run under version 2 of the law of disks: its keys, its checks and its placement.
 * law.h describes each of these as a member of Law. */
#pragma once

#include "physics/law.h"

extern const LawKey DISKS2_KEYS[];

bool disks2_check_def(const WorldDef *def, Error *error);
bool disks2_check_balls(const WorldDef *def, Error *error);
bool disks2_check_ball(const WorldDef *def, uint32_t id, Error *error);
bool disks2_place_balls(const WorldDef *def, BallDef *balls, uint32_t fixed, Random *random,
                        Error *error);
