/* Draws the balls, with as much detail as their size can show, and their arrows. */
#pragma once

#include "lib/playback.h"
#include "viewer/layout.h"
#include "viewer/sprite_atlas.h"

typedef struct {
    const SceneMessage *scene;
    const Playback *playback;
    TableTransform transform;
    Box clip; /* Balls outside this box need not be drawn. */
    Tray tray;
} BallView;

void draw_balls(const Canvas *canvas, const SpriteAtlas *sprites, const BallView *view);
/* Each arrow's length is proportional to its ball's speed, up to a limit. */
void draw_velocity_arrows(Canvas *canvas, const BallView *view);
/* Draws the arrow of a shot that is being aimed. */
void draw_aim_arrow(Canvas *canvas, Point from, Point to);
