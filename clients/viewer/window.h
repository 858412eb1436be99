/* The window, and the means of drawing in it. */
#pragma once

#include "viewer/sprite_atlas.h"

typedef struct {
    int width, height; /* In the desktop's units, or 0 to suit the screen. */
    float scale;       /* Pixels per point, or 0 to follow the screen. */
    int display;       /* Counted from 0. */
    bool kiosk;        /* No cursor and no screen saver; full screen, unless it has a size. */
} WindowDef;

typedef struct {
    SDL_Window *handle;
    Canvas canvas;
    Font *font;
    SpriteAtlas *sprites;
    float scale;     /* As asked for. */
    float to_points; /* The size of the unit that mouse events use. */
} Window;

/* Returns NULL and fills `error` if there is no display or no font. */
Window *window_create(const WindowDef *def, Error *error);
void window_destroy(Window *window);

bool window_visible(const Window *window);
/* The time between the screen's refreshes. */
uint64_t window_frame_ns(const Window *window);

/* Starts a frame, and returns the window's size in points. */
Point window_begin_frame(Window *window);
void window_end_frame(Window *window);
