/* The SDL window, with the canvas, font and sprites that draw in it. */
#pragma once

#include "viewer/sprite_atlas.h"

typedef struct {
    int width, height; /* The size in the desktop's units, or 0 to suit the screen. */
    float scale;       /* Pixels per point, or 0 to follow the screen. */
    int display;       /* Counted from 0. */
    /* Hides the cursor, stops the screen saver, and fills the screen unless a size is given. */
    bool kiosk;
} WindowDef;

typedef struct {
    SDL_Window *handle;
    Canvas canvas;
    Font *font;
    SpriteAtlas *sprites;
    float scale;     /* A copy of WindowDef.scale. */
    float to_points; /* Converts the coordinates of mouse events to points. */
} Window;

/* Returns NULL and fills `error` if there is no display or no font. */
Window *window_create(const WindowDef *def, Error *error);
void window_destroy(Window *window);

bool window_visible(const Window *window);
/* Returns the time between the screen's refreshes. */
uint64_t window_frame_ns(const Window *window);

/* Starts a frame, and returns the window's size in points. */
Point window_begin_frame(Window *window);
void window_end_frame(Window *window);
