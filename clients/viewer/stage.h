/* The table as the user handles it: zooming, panning, and dragging from a ball to shoot it. */
#pragma once

#include "viewer/app.h"

/* Where the table is drawn in the present layout. */
TablePlace stage_place(const App *app);
void stage_zoom(App *app, Point pivot, float doublings);

/* These follow the pointer's button: down, moving, and up. */
void stage_grab(App *app, Point point);
void stage_drag(App *app, Point point);
void stage_release(App *app);

/* Whether letting go would shoot, and if so where the ball is drawn. */
bool stage_aiming(const App *app, Point *ball);
