/* The table: wooden rails, cushions and cloth. */
#pragma once

#include "viewer/canvas.h"
#include "viewer/layout.h"

void table_draw(Canvas *canvas, const TablePlace *place);
