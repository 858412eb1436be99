/* Above the table: the scene's name, the status, and the time, tick and energy. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

void header_draw(Window *window, const App *app);
