/* The whole picture. */
#pragma once

#include "viewer/app.h"
#include "viewer/layout.h"
#include "viewer/window.h"

/* Lays `app` out for the window's present size, and draws a frame for the caller to end. */
void render_frame(Window *window, App *app);
/* Says the status, the scene and any notice in the window's title. */
void render_title(Window *window, const App *app);
