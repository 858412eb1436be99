/* The table: wooden rails, cushions, cloth and pockets. */
#pragma once

#include "lib/table_outline.h"
#include "viewer/canvas.h"
#include "viewer/layout.h"

/* `outline` may be NULL. */
void table_draw(Canvas *canvas, const TablePlace *place, const TableOutline *outline);
void table_draw_tray(Canvas *canvas, const TablePlace *place, const Tray *tray);
