/* The collisions, wall hits and drops of a table's first run, a line each, with exact numbers. */
#pragma once

#include "base/buffer.h"
#include "physics/world.h"

void impacts_add_json(Buffer *out, const WorldEvent *event);

void impacts_add_header(Buffer *out);
void impacts_add_row(Buffer *out, const WorldEvent *event);
