/* Below the table: the buttons, the fields and the scene picker. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

void draw_controls(Window *window, const App *app);

void draw_header(Window *window, const App *app);

void draw_overlays(Window *window, const App *app);
/* The small sign in the corner of a tile that has lost its link, as the page has it. */
void draw_reconnecting_badge(Window *window, Box screen);
