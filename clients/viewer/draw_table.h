/* Draws the table, with its rails, cushions, cloth, pockets and tray, and the balls on it. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

void draw_table(Window *window, const App *app, Box clip);
