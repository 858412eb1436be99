/* The whole picture. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

/* Lays `app` out for the window's present size, and draws a frame for the caller to end. */
void view_draw(Window *window, App *app);
/* Says the status, the scene and any notice in the window's title. */
void view_set_title(Window *window, const App *app);
