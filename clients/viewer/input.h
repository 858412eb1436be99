/* Keys and clicks. */
#pragma once

#include <SDL.h>

#include "viewer/app.h"

/* Applies `event`, and says whether the picture may have changed. `to_points` is the size of one of
 * the window's own units. */
bool input_handle(App *app, const SDL_Event *event, float to_points);
