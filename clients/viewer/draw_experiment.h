/* Draws what an experiment adds to a table. The sizes and colours match the page's, so that a video
 * wall can mix the two clients. */
#pragma once

#include "viewer/sprite_atlas.h"

/* Draws the obstacles that reach into `area`, to which the caller has clipped the canvas. */
void draw_obstacles(Canvas *canvas, const SpriteAtlas *sprites, const TableTransform *transform,
                    const SceneMessage *scene, Box area);
/* Draws a dashed line along each joined side, and a copper cushion on each thermal wall. */
void draw_sides(Canvas *canvas, const TableTransform *transform, const SceneMessage *scene);
/* Draws the piston over the part of the table that it has shut off. It is drawn once it has moved,
 * or from the start if the scene shows it. */
void draw_piston(Canvas *canvas, const TableTransform *transform, const SceneMessage *scene,
                 const Frame *shown);
