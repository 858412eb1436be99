/* Handles the keyboard and the mouse, including zooming, panning, and shooting by a drag. */
#pragma once

#include <SDL.h>

#include "viewer/app.h"

/* Applies `event`, and returns whether the picture may have changed. `to_points` converts the
 * event's coordinates to points. */
bool input_handle(App *app, const SDL_Event *event, float to_points);

/* Returns whether releasing the button would shoot a ball, and if so sets `ball` to its centre. */
bool input_is_aiming(const App *app, Point *ball);
