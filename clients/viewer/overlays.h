/* What lies over the table: a notice, a picker's list, the help, word of a lost link. */
#pragma once

#include "viewer/app.h"
#include "viewer/window.h"

void overlays_draw(Window *window, const App *app);
/* The most pressing of a refusal, why there is no link, and why the table paused itself; or "". */
const char *overlays_notice(const App *app);
/* The small sign in the corner of a tile that has lost its link, as the page has it. */
void overlays_draw_reconnecting(Window *window, Box screen);
