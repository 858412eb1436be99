/* A texture atlas of the sprites that make up a ball, each in a range of sizes. They are grey and
 * are tinted when drawn. Sharing one texture lets any number of balls be drawn in a few batches. */
#pragma once

#include "viewer/font.h"

typedef struct SpriteAtlas SpriteAtlas;

typedef enum {
    SPRITE_SHADOW,
    SPRITE_SPHERE,
    SPRITE_STRIPE, /* A band across the sphere, lit like it. */
    SPRITE_DISC,
    SPRITE_GLOSS,
    SPRITE_ZERO, /* The other digits follow. Each is drawn in a square one em wide. */
    SPRITE_COUNT = SPRITE_ZERO + 10,
} Sprite;

/* Borrows `canvas`. Returns NULL and fills `error` on failure. */
SpriteAtlas *sprite_atlas_create(Canvas *canvas, Font *font, Error *error);
void sprite_atlas_destroy(SpriteAtlas *sprites);

void sprite_atlas_draw(const SpriteAtlas *sprites, Sprite sprite, Point centre, float size,
                       SDL_Color tint);
