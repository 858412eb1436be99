/* Draws the user interface around and over the table. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

/* Draws the buttons, text inputs and pickers. */
void draw_controls(Window *window, const App *app);

/* Draws the scene's name, the status and the statistics above the table. */
void draw_header(Window *window, const App *app);

/* Draws whichever of these are open: the connection's status, a notice, a picker's list, the
 * help. */
void draw_overlays(Window *window, const App *app);
/* Draws the badge in the corner of a wall's tile that has lost its connection, as the page does. */
void draw_reconnecting_badge(Window *window, Box screen);
