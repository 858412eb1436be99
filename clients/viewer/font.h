/* Draws text in a font found on the system. Each string is rendered to a texture once, and cached
 * for as long as it is shown. */
#pragma once

#include "base/error.h"
#include "viewer/canvas.h"

typedef struct Font Font;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    float size; /* In points. */
    uint32_t color;
    Align align;
    bool bold;
    bool wrap; /* Break into lines, instead of cutting off what does not fit. */
} TextStyle;

/* Borrows `canvas`. Returns NULL and fills `error` if there is no font. */
Font *font_create(Canvas *canvas, Error *error);
void font_destroy(Font *font);

/* Returns the width and height of `text`. If the style wraps, `room` is the width to wrap at. */
Point font_measure(Font *font, const char *text, TextStyle style, float room);
/* Draws `text` centred vertically in `box`, and returns the width used. */
float font_draw(Font *font, const char *text, TextStyle style, Box box);
/* Frees the cached strings that the last frame did not use. Call it after each frame. */
void font_evict_unused(Font *font);

/* Returns one bold white character of size `pixels`, which the caller frees, or NULL. */
SDL_Surface *font_render_glyph(Font *font, char character, int pixels);
