#include "viewer/table.h"

#include <math.h>

#include "viewer/theme.h"

enum {
    WOOD_EDGE = 0x96643a,
    WOOD_LIGHT = 0x6f4325,
    WOOD_DARK = 0x4a2a16,
    WOOD_SEAM = 0x27150b,
    CUSHION = 0x125c3c,
    CLOTH_SHADE = 0x0b452c,
    CLOTH = 0x17734a,
    CLOTH_LIT = 0x259660,
    PEARL = 0xefe3c8,
};

static const float CUSHION_SHARE = 0.32F; /* Of the rail's width. */

static void draw_wood(Canvas *canvas, const TablePlace *place) {
    Box frame = box_grown(place->cloth, place->rail);
    float radius = place->rail * 0.7F;
    canvas_shadow(canvas, frame, place->rail * 1.2F, 0.6F);
    canvas_paint(canvas, frame, (Paint){radius, 0, color_of(WOOD_EDGE, 1), color_of(WOOD_DARK, 1)});
    canvas_paint(canvas, box_grown(frame, -2),
                 (Paint){radius - 2, 2, color_of(WOOD_LIGHT, 1), color_of(WOOD_DARK, 1)});
}

/* The inlaid marks that divide each rail evenly, about a quarter of the table's width apart. */
static void draw_sights(Canvas *canvas, const TablePlace *place) {
    Box cloth = place->cloth, line = box_grown(cloth, place->rail * (1 + CUSHION_SHARE) / 2);
    float size = fmaxf(place->rail * 0.17F, 2);
    float spacing = fmaxf(fminf(cloth.w, cloth.h) / 4, place->rail * 2);
    long columns = lroundf(cloth.w / spacing), rows = lroundf(cloth.h / spacing);
    for (int side = 0; side < 2; side++) {
        for (long i = 1; i < columns; i++) {
            Point at = {cloth.x + cloth.w * (float)i / (float)columns, line.y + line.h * side};
            canvas_fill(canvas, box_around(at, size, size), size, color_of(PEARL, 0.8F));
        }
        for (long i = 1; i < rows; i++) {
            Point at = {line.x + line.w * side, cloth.y + cloth.h * (float)i / (float)rows};
            canvas_fill(canvas, box_around(at, size, size), size, color_of(PEARL, 0.8F));
        }
    }
}

static void draw_cloth(Canvas *canvas, const TablePlace *place) {
    Box cloth = place->cloth;
    float cushion = place->rail * CUSHION_SHARE, narrow = fminf(cloth.w, cloth.h);
    canvas_panel(canvas, box_grown(cloth, cushion + 1), cushion / 2, CUSHION, WOOD_SEAM);
    canvas_fill(canvas, cloth, 0, color_of(CLOTH_SHADE, 1));

    float shade = fminf(cushion, narrow / 4);
    SDL_Color plain = color_of(CLOTH, 1), lit = color_of(CLOTH_LIT, 0.6F);
    /* SDL's software renderer drops parts of a soft edge whose corners are sharp inside. */
    canvas_paint(canvas, box_grown(cloth, -shade / 2), (Paint){shade, shade, plain, plain});
    canvas_paint(canvas, box_grown(cloth, -narrow / 4),
                 (Paint){narrow / 4, narrow * 0.44F, lit, lit});
}

void table_draw(Canvas *canvas, const TablePlace *place) {
    draw_wood(canvas, place);
    draw_sights(canvas, place);
    draw_cloth(canvas, place);
}
