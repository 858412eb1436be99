/* The test pattern for lining up the screens of a wall. */
#pragma once

#include "viewer/wall.h"
#include "viewer/window.h"

/* `screen` is the window's size. */
void pattern_draw(Window *window, Wall wall, Point screen);
