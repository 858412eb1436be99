/* Saving a world so that it goes on with the same bits. */
#pragma once

#include "base/pack.h"
#include "physics/world.h"

/* Names the laws in disks.h, cloth.h, origin.h and wedge.h. Stored runs replay them, so after a
 * release any change to their results is a new version, kept beside this one. */
enum { PHYSICS_VERSION = 1 };

/* All that `WorldDef` does not say. */
void world_save(const World *world, Buffer *out);
/* Takes the box, radii and masses from `def`. `t` is the time at which it was saved. Returns NULL,
 * and marks `in` broken, if that is no world. */
World *world_restore(const WorldDef *def, double t, Unpacker *in);
