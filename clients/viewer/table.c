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
    CUSHION_TOP = 0x14694a,
    CUSHION_NOSE = 0x35a574,
    LEATHER = 0x352820,
    LEATHER_EDGE = 0xa88a55,
    POCKET_WALL = 0x14181a,
    PEARL = 0xefe3c8,
};

static const float CUSHION_SHARE = 0.32F; /* Of the rail's width. */
static const float CREST = 0.35F;     /* The part of a cushion's width that catches the light. */
static const float LEAST_SPACING = 8; /* Of the sights, in points. */

static Point between(Point from, Point to, float share) {
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static void draw_wood(Canvas *canvas, const TablePlace *place) {
    Box frame = box_grown(place->cloth, place->rail);
    float radius = place->rail * 0.7F;
    canvas_shadow(canvas, frame, place->rail * 1.2F, 0.6F);
    canvas_paint(canvas, frame, (Paint){radius, 0, color_of(WOOD_EDGE, 1), color_of(WOOD_DARK, 1)});
    canvas_paint(canvas, box_grown(frame, -2),
                 (Paint){radius - 2, 2, color_of(WOOD_LIGHT, 1), color_of(WOOD_DARK, 1)});
}

static bool near_hole(const TablePlace *place, const TableOutline *outline, Point at) {
    for (int i = 0; i < outline->hole_count; i++) {
        Hole hole = outline->holes[i];
        Point centre = layout_project(place, hole.x, hole.y);
        if (hypotf(at.x - centre.x, at.y - centre.y) < 1.5 * hole.radius * place->scale)
            return true;
    }
    return false;
}

/* `across` is a step of 1 across the rail. A plain box has dots for diamonds. */
static void draw_sight(Canvas *canvas, const TablePlace *place, const TableOutline *outline,
                       Point at, Point across) {
    if (!outline) {
        float size = fmaxf(place->rail * 0.17F, 2);
        canvas_fill(canvas, box_around(at, size, size), size, color_of(PEARL, 0.8F));
    } else if (!near_hole(place, outline, at)) {
        float size = fmaxf(place->rail * 0.075F, 1.5F);
        float w = size * (1 + 0.6F * across.x), h = size * (1 + 0.6F * across.y);
        Point corners[] = {{at.x - w, at.y}, {at.x, at.y - h}, {at.x + w, at.y}, {at.x, at.y + h}};
        canvas_quad(canvas, corners, color_of(PEARL, 0.9F));
    }
}

/* The inlaid marks that divide each rail evenly, about a quarter of the table's width apart. */
static void draw_sights(Canvas *canvas, const TablePlace *place, const TableOutline *outline,
                        float cushion) {
    Box cloth = place->cloth, line = box_grown(cloth, (place->rail + cushion) / 2);
    float spacing =
        fmaxf(fminf(cloth.w, cloth.h) / 4, fmaxf(place->rail * (outline ? 1 : 2), LEAST_SPACING));
    long columns = lroundf(cloth.w / spacing), rows = lroundf(cloth.h / spacing);
    for (int side = 0; side < 2; side++) {
        for (long i = 1; i < columns; i++) {
            Point at = {cloth.x + cloth.w * (float)i / (float)columns, line.y + line.h * side};
            draw_sight(canvas, place, outline, at, (Point){0, 1});
        }
        for (long i = 1; i < rows; i++) {
            Point at = {line.x + line.w * side, cloth.y + cloth.h * (float)i / (float)rows};
            draw_sight(canvas, place, outline, at, (Point){1, 0});
        }
    }
}

static void draw_lamplight(Canvas *canvas, Box cloth) {
    float narrow = fminf(cloth.w, cloth.h);
    SDL_Color lit = color_of(CLOTH_LIT, 0.6F);
    canvas_paint(canvas, box_grown(cloth, -narrow / 4),
                 (Paint){narrow / 4, narrow * 0.44F, lit, lit});
}

static void draw_plain_bed(Canvas *canvas, Box cloth, float cushion) {
    canvas_panel(canvas, box_grown(cloth, cushion + 1), cushion / 2, CUSHION, WOOD_SEAM);
    canvas_fill(canvas, cloth, 0, color_of(CLOTH_SHADE, 1));

    float shade = fminf(cushion, fminf(cloth.w, cloth.h) / 4);
    SDL_Color plain = color_of(CLOTH, 1);
    /* SDL's software renderer drops parts of a soft edge whose corners are sharp inside. */
    canvas_paint(canvas, box_grown(cloth, -shade / 2), (Paint){shade, shade, plain, plain});
}

/* The cloth runs on under the cushions and into the pockets, and darkens there. */
static void draw_open_bed(Canvas *canvas, Box cloth, float cushion) {
    canvas_panel(canvas, box_grown(cloth, cushion + 1), 1, CLOTH_SHADE, WOOD_SEAM);
    SDL_Color plain = color_of(CLOTH, 1);
    canvas_paint(canvas, cloth, (Paint){cushion, cushion * 1.2F, plain, plain});
}

/* `corners` are the back, the two ends of the nose, and the other back. */
static void draw_cushion(Canvas *canvas, const Point corners[4], float depth) {
    canvas_quad(canvas, corners, color_of(CUSHION_TOP, 1));
    Point crest[] = {between(corners[1], corners[0], CREST), corners[1], corners[2],
                     between(corners[2], corners[3], CREST)};
    canvas_quad(canvas, crest, color_of(CUSHION_NOSE, 0.3F));
    for (int i = 0; i < 3; i++)
        canvas_line(canvas, corners[i], corners[i + 1], fmaxf(depth / 40, 0.5F),
                    color_of(CLOTH_SHADE, 0.8F));
}

static void draw_jawed_cushions(Canvas *canvas, const TablePlace *place,
                                const TableOutline *outline, float depth) {
    for (int i = 0; i < outline->nose_count; i += 3) {
        Nose in = outline->noses[i], out = outline->noses[i + 2];
        Point corners[] = {layout_project(place, in.x0, in.y0), layout_project(place, in.x1, in.y1),
                           layout_project(place, out.x0, out.y0),
                           layout_project(place, out.x1, out.y1)};
        draw_cushion(canvas, corners, depth);
    }
}

static void draw_mitred_cushions(Canvas *canvas, const TablePlace *place,
                                 const TableOutline *outline, float depth) {
    for (int i = 0; i < outline->nose_count; i++) {
        Nose nose = outline->noses[i];
        Point from = layout_project(place, nose.x0, nose.y0),
              to = layout_project(place, nose.x1, nose.y1);
        float share = depth / fmaxf(hypotf(to.x - from.x, to.y - from.y), 1);
        Point on = {(to.x - from.x) * share, (to.y - from.y) * share}, back = {-on.y, on.x};
        Point corners[] = {{from.x + back.x - on.x, from.y + back.y - on.y},
                           from,
                           to,
                           {to.x + back.x + on.x, to.y + back.y + on.y}};
        draw_cushion(canvas, corners, depth);
    }
}

/* A disc on each pocket. Its size and blur are in the pocket's radii. */
static void draw_rounds(Canvas *canvas, const TablePlace *place, const TableOutline *outline,
                        float size, float blur, uint32_t color) {
    for (int i = 0; i < outline->hole_count; i++) {
        Hole hole = outline->holes[i];
        float radius = (float)(hole.radius * place->scale);
        canvas_disc(canvas, layout_project(place, hole.x, hole.y), radius * size, radius * blur,
                    color_of(color, 1));
    }
}

static void draw_outlined(Canvas *canvas, const TablePlace *place, const TableOutline *outline,
                          float cushion) {
    /* The bed hides the inner half of each pocket's rim. */
    draw_rounds(canvas, place, outline, 1.17F, 0, LEATHER_EDGE);
    draw_rounds(canvas, place, outline, 1.12F, 0, LEATHER);
    draw_open_bed(canvas, place->cloth, cushion);
    if (outline->hole_count > 0)
        draw_jawed_cushions(canvas, place, outline, cushion);
    else
        draw_mitred_cushions(canvas, place, outline, cushion);
    draw_rounds(canvas, place, outline, 1, 0, POCKET_WALL);
    draw_rounds(canvas, place, outline, 0.8F, 0.36F, BLACK);
}

void table_draw(Canvas *canvas, const TablePlace *place, const TableOutline *outline) {
    if (outline && outline->nose_count == 0) outline = NULL;
    bool jaws = outline && outline->jaw_depth > 0;
    float cushion = jaws ? (float)(outline->jaw_depth * place->scale) : place->rail * CUSHION_SHARE;
    draw_wood(canvas, place);
    draw_sights(canvas, place, outline, cushion);
    if (outline)
        draw_outlined(canvas, place, outline, cushion);
    else
        draw_plain_bed(canvas, place->cloth, cushion);
    draw_lamplight(canvas, place->cloth);
}

void table_draw_tray(Canvas *canvas, const TablePlace *place, const Tray *tray) {
    if (tray->room == 0) return;
    Point first = layout_project(place, tray->left, tray->y);
    float radius = (float)(tray->radius * place->scale);
    Box row = {first.x, first.y, place->cloth.w - 2 * (first.x - place->cloth.x), 0};
    canvas_fill(canvas, box_grown(row, 1.6F * radius), 2 * radius, color_of(WOOD_DARK, 1));
    canvas_fill(canvas, box_grown(row, 1.3F * radius), 2 * radius, color_of(SUNKEN, 1));
}
