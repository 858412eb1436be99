/* The part of a setup that only the cloth model has. */
#pragma once

#include "laws/outline.h"
#include "physics/random.h"
#include "scene/setup.h"

/* Fills in `setup->cloth`. Fails if the scene has what its model has no use for, or no room for its
 * pockets. */
bool cloth_setup_prepare(Setup *setup, Error *error);
Outline cloth_setup_outline(const Setup *setup);

/* Fails unless ball `id` is on the cloth, which takes in the pockets' mouths. */
bool cloth_setup_check_spot(const Setup *setup, const Outline *outline, const BallDef *ball,
                            uint32_t id, Error *error);
/* As placement_check() and placement_fill(), but pocketed balls take up no room. */
bool cloth_setup_check(const Setup *setup, const BallDef *balls, Error *error);
bool cloth_setup_fill(const Setup *setup, BallDef *balls, Random *random, Error *error);
