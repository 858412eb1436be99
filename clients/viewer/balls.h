/* The balls of one moment, with as much detail as their size can show. */
#pragma once

#include "lib/playback.h"
#include "viewer/layout.h"
#include "viewer/sprites.h"

typedef struct {
    const SceneMessage *scene;
    const Playback *playback;
    TablePlace place;
    Box sight; /* What lies outside it need not be drawn. */
    Tray tray;
} Moment;

void balls_draw(const Canvas *canvas, const Sprites *sprites, const Moment *moment);
/* Lengths are in proportion to speed, up to a limit. */
void balls_draw_arrows(Canvas *canvas, const Moment *moment);
/* The arrow of a shot that is being aimed. */
void balls_draw_aim(Canvas *canvas, Point from, Point to);
