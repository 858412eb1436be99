/* The balls of one moment, with as much detail as their size can show. */
#pragma once

#include "lib/playback.h"
#include "viewer/layout.h"
#include "viewer/sprites.h"

typedef struct {
    const SceneMessage *scene;
    Blend blend;
    TablePlace place;
} Moment;

void balls_draw(const Canvas *canvas, const Sprites *sprites, const Moment *moment);
/* Lengths are in proportion to speed, up to a limit. */
void balls_draw_arrows(Canvas *canvas, const Moment *moment);
