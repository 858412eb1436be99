/* Any bytes as a scene that is likely to be accepted, and hard: touching balls, ties, and sizes,
 * masses and speeds far apart. Changing the digits of JSON would seldom come upon those. */
#pragma once

#include "fuzz.h"

/* Adds the scene to `out`, as JSON. A `piston` command may follow it, on a line of its own. */
void recipe_write(Input input, Buffer *out);
