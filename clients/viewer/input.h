/* Keys and clicks. */
#pragma once

#include <SDL.h>

#include "viewer/app.h"

/* Applies `event`, and says whether the picture may have changed. `to_points` is the size of one of
 * the window's own units. */
bool input_handle(App *app, const SDL_Event *event, float to_points);

/* Whether letting go would shoot, and if so where the ball is drawn. */
bool input_is_aiming(const App *app, Point *ball);
