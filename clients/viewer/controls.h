/* Below the table: the buttons, the fields and the scene picker. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

void controls_draw(Window *window, const App *app);
