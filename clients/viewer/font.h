/* Text, in a font found on the system. A string is rendered once, and kept while it is shown. */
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

/* Keeps `canvas`. Returns NULL and fills `error` if there is no font. */
Font *font_create(Canvas *canvas, Error *error);
void font_destroy(Font *font);

/* The width and height that `text` takes, given `room` to wrap in. */
Point font_measure(Font *font, const char *text, TextStyle style, float room);
/* Draws halfway down `box`, and returns the width used. */
float font_draw(Font *font, const char *text, TextStyle style, Box box);
/* Call after each frame: forgets the strings that it did not use. */
void font_evict_unused(Font *font);

/* One bold white character, `pixels` in size, for the caller to free. May be NULL. */
SDL_Surface *font_render_glyph(Font *font, char character, int pixels);
