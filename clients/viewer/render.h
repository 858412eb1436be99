/* Draws each frame: the header, controls and overlays round the table, or the test pattern for
 * lining up a video wall. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

/* Lays `app` out for the window's current size and draws it. The caller then calls
 * window_end_frame(). */
void render_frame(Window *window, App *app);
/* Puts the status, the scene's name and any notice in the window's title. */
void render_title(Window *window, const App *app);
