/* The table: wooden rails, cushions, cloth and pockets. */
#pragma once

#include "lib/message.h"
#include "viewer/canvas.h"
#include "viewer/layout.h"

/* `outline` may be NULL. */
void draw_table(Canvas *canvas, const TableTransform *transform, const TableOutline *outline);
void draw_tray(Canvas *canvas, const TableTransform *transform, const Tray *tray);
