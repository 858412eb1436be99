/* The colours of balls. */
#pragma once

#include "base/json.h"

/* A colour is 0xrrggbb, or NO_COLOR. */
typedef int32_t Color;
enum { NO_COLOR = -1 };

/* Reads "#rgb", "#rrggbb" or a CSS colour name. */
bool color_read(const cJSON *item, Color *color, Error *error);
/* Writes the JSON string "#rrggbb" after the literal text `before`. */
void color_write(Buffer *out, const char *before, Color color);
/* Returns the default colour of ball `id`. */
Color color_for_ball(uint32_t id);
/* Returns the default colour on cloth, where ball 0 is the cue ball and the rest are a pool set. It
 * sets `striped` for every ball but the cue ball. */
Color color_for_pool_ball(uint32_t id, bool *striped);
