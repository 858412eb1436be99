#include "viewer/sprite_atlas.h"

#include <assert.h>
#include <math.h>

#include "base/memory.h"

/* The sprites' sizes in pixels. A texture shimmers if it is shrunk by more than a third, so no size
 * is more than a third smaller than the next. */
static const int SIZES[] = {3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128, 180, 256, 360};

enum {
    LEVELS = COUNT_OF(SIZES),
    ATLAS_WIDTH = 2048,
    ATLAS_HEIGHT = 1536,
    LARGEST_DIGIT = 128,
    BORDER = 2, /* The pixels around each sprite, for its soft edge and for filtering. */
};

static const float STRIPE_REACH = 0.58F; /* Half the stripe's width, in radii. */

struct SpriteAtlas {
    Canvas *canvas;
    SDL_Texture *texture;
    SDL_Rect cells[LEVELS][SPRITE_COUNT]; /* Each cell includes its border. */
};

typedef struct {
    float light, opacity;
} Texel;

static float clamp(float value) { return fminf(fmaxf(value, 0), 1); }

/* Returns 0 at `from` and 1 at `to`, linear between them and clamped beyond them. */
static float linear_step(float from, float to, float value) {
    return clamp((value - from) / (to - from));
}

/* Returns a sprite's texel at (x, y), for a ball of radius 1 lit as in the page's shaders. */
static Texel shade(Sprite sprite, float x, float y, float radius_pixels) {
    float r = hypotf(x, y), coverage = clamp((1 - r) * radius_pixels + 0.5F);
    if (sprite == SPRITE_SHADOW)
        return (Texel){1, 0.31F * linear_step(0.8F, 0.55F, r) + 0.16F * linear_step(1, 0.8F, r)};
    if (sprite == SPRITE_DISC) return (Texel){1, coverage};
    float away = hypotf(x + 0.18F, y + 0.22F) / 1.2F;
    if (sprite == SPRITE_GLOSS) {
        float from_lamp = hypotf(x + 0.43F, y + 0.54F) / 0.28F,
              glow = 0.16F * linear_step(0.4F, 0, away);
        float glint =
            0.56F * linear_step(1, 0.3F, from_lamp) + 0.32F * linear_step(0.3F, 0, from_lamp);
        return (Texel){1, coverage * (glow + glint - glow * glint)};
    }
    if (sprite == SPRITE_STRIPE)
        coverage *= clamp((STRIPE_REACH - fabsf(y)) * radius_pixels + 0.5F);
    return (Texel){1 - 0.19F * linear_step(0.45F, 0.75F, away) -
                       0.41F * linear_step(0.75F, 1.03F, away),
                   coverage};
}

static void paint_ball_sprite(SDL_Surface *atlas, Sprite sprite, SDL_Rect cell) {
    float middle = (float)(cell.w - 1) / 2, radius = (float)cell.w / 2 - BORDER;
    for (int y = 0; y < cell.h; y++) {
        for (int x = 0; x < cell.w; x++) {
            Texel texel =
                shade(sprite, ((float)x - middle) / radius, ((float)y - middle) / radius, radius);
            Uint8 *pixel = (Uint8 *)atlas->pixels + (cell.y + y) * atlas->pitch + 4 * (cell.x + x);
            pixel[0] = pixel[1] = pixel[2] = (Uint8)(255 * texel.light);
            pixel[3] = (Uint8)(255 * texel.opacity);
        }
    }
}

static void paint_digit(SDL_Surface *atlas, Font *font, int digit, SDL_Rect cell) {
    SDL_Surface *glyph = font_render_glyph(font, (char)('0' + digit), cell.w - 2 * BORDER);
    if (!glyph) return;
    SDL_Rect to = {cell.x + (cell.w - glyph->w) / 2, cell.y + (cell.h - glyph->h) / 2, 0, 0};
    SDL_SetSurfaceBlendMode(glyph, SDL_BLENDMODE_NONE);
    SDL_SetClipRect(atlas, &cell);
    SDL_BlitSurface(glyph, NULL, atlas, &to);
    SDL_FreeSurface(glyph);
}

/* Cells come in order of size, and fill the atlas row by row. */
static SDL_Rect next_cell(SDL_Rect last, int size) {
    int side = size + 2 * BORDER;
    bool fits = last.x + last.w + side <= ATLAS_WIDTH;
    return (SDL_Rect){fits ? last.x + last.w : 0, fits ? last.y : last.y + last.h, side, side};
}

static void paint_atlas(SpriteAtlas *sprites, SDL_Surface *atlas, Font *font) {
    SDL_FillRect(atlas, NULL, SDL_MapRGBA(atlas->format, 255, 255, 255, 0));
    SDL_Rect cell = {0};
    for (int level = 0; level < LEVELS; level++) {
        for (Sprite sprite = 0; sprite < SPRITE_COUNT; sprite++) {
            if (sprite >= SPRITE_ZERO && SIZES[level] > LARGEST_DIGIT) {
                sprites->cells[level][sprite] = sprites->cells[level - 1][sprite];
                continue;
            }
            cell = sprites->cells[level][sprite] = next_cell(cell, SIZES[level]);
            SDL_assert_release(cell.y + cell.h <= ATLAS_HEIGHT);
            if (sprite < SPRITE_ZERO)
                paint_ball_sprite(atlas, sprite, cell);
            else
                paint_digit(atlas, font, (int)sprite - SPRITE_ZERO, cell);
        }
    }
}

SpriteAtlas *sprite_atlas_create(Canvas *canvas, Font *font, Error *error) {
    SpriteAtlas *sprites = NEW(SpriteAtlas);
    sprites->canvas = canvas;
    SDL_Surface *atlas =
        SDL_CreateRGBSurfaceWithFormat(0, ATLAS_WIDTH, ATLAS_HEIGHT, 32, SDL_PIXELFORMAT_RGBA32);
    if (atlas) {
        paint_atlas(sprites, atlas, font);
        sprites->texture = SDL_CreateTextureFromSurface(canvas->renderer, atlas);
        SDL_FreeSurface(atlas);
    }
    if (!sprites->texture) {
        error_set(error, ERROR_UNAVAILABLE, "cannot make a texture: %s", SDL_GetError());
        free(sprites);
        return NULL;
    }
    SDL_SetTextureScaleMode(sprites->texture, SDL_ScaleModeLinear);
    return sprites;
}

void sprite_atlas_destroy(SpriteAtlas *sprites) {
    if (!sprites) return;
    SDL_DestroyTexture(sprites->texture);
    free(sprites);
}

void sprite_atlas_draw(const SpriteAtlas *sprites, Sprite sprite, Point centre, float size,
                       SDL_Color tint) {
    assert(sprite < SPRITE_COUNT);
    float pixels = size * sprites->canvas->density;
    int level = 0;
    while (level < LEVELS - 1 && (float)SIZES[level] < pixels) level++;
    SDL_Rect cell = sprites->cells[level][sprite];
    /* The inner half of the border is drawn; the outer half keeps neighbours from bleeding in. */
    float side = (float)cell.w - BORDER, drawn = size * side / (side - BORDER);
    Box part = {((float)cell.x + BORDER / 2.0F) / ATLAS_WIDTH,
                ((float)cell.y + BORDER / 2.0F) / ATLAS_HEIGHT, side / ATLAS_WIDTH,
                side / ATLAS_HEIGHT};
    canvas_image(sprites->canvas, sprites->texture, part, box_around(centre, drawn, drawn), tint);
}
