/* Draws the table: its wooden rails, cushions, cloth and pockets, and the tray for pocketed
 * balls. */
#pragma once

#include "lib/message.h"
#include "viewer/canvas.h"
#include "viewer/layout.h"

/* `outline` may be NULL. */
void draw_table(Canvas *canvas, const TableTransform *transform, const TableOutline *outline);
void draw_tray(Canvas *canvas, const TableTransform *transform, const Tray *tray);
