#include "viewer/table.h"

#include <math.h>

#include "base/memory.h"
#include "viewer/theme.h"

/* The measures and colours are those of the page's draw/table.js and draw/pool.js, so that a wall
 * may mix the two. */
enum {
    WOOD_LIGHT = 0x754526,
    WOOD = 0x5d341c,
    WOOD_DARK = 0x4a2815,
    WOOD_GRAIN = 0x1e0c02,
    WOOD_EDGE = 0xffd9a8,
    CUSHION = 0x11603f,
    PEARL = 0xe9dcbc,
};
enum { GRAINS = 14, FELT_PATCHES = 16 };

static const float CUSHION_SHARE = 0.3F; /* Of the rail's width. */

typedef struct {
    float at;
    uint32_t color;
} Stop;

/* From the middle to a corner. A little darker than the page's, which lays a nap over its own. */
static const Stop FELT[] = {{0, 0x20875b}, {0.6F, 0x19754d}, {1, 0x10583a}};
/* From a cushion's nose to the wood. */
static const Stop SLOPE[] = {{0, 0x2a9767}, {0.18F, 0x1c8055}, {0.85F, 0x146642}, {1, 0x0c472d}};
/* Each is `at` this many balls' radii from the tray's middle. */
static const Stop TRAY[] = {{1.6F, WOOD}, {1.3F, 0x0b0908}, {1.05F, 0x262b28}};

/* A disc on a pocket, measured in the pocket's radii. */
typedef struct {
    float size, blur;
    uint32_t color;
} Round;

static const Round LINER[] = {{1.17F, 0, 0x8a6a36},
                              {1.146F, 0.048F, 0xd2b071},
                              {1.112F, 0.02F, 0x352820},
                              {1.051F, 0.102F, 0x17110d}};
static const Round HOLE[] = {{1, 0, 0x1a211d}, {0.96F, 0.08F, 0x0d0f0e}, {0.735F, 0.37F, 0x020202}};

static Point between(Point from, Point to, float share) {
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

/* Clockwise from the top left. */
static Point corner_of(Box box, int i) {
    return (Point){box.x + (i == 1 || i == 2 ? box.w : 0), box.y + (i >= 2 ? box.h : 0)};
}

static void draw_wood(Canvas *canvas, const TablePlace *place) {
    float rail = place->rail;
    Box frame = box_grown(place->cloth, rail);
    canvas_shadow(canvas, frame, rail * 0.6F, 0.67F);
    canvas_paint(canvas, frame,
                 (Paint){rail * 0.6F, 0, color_of(WOOD_LIGHT, 1), color_of(WOOD_DARK, 1)});
    for (int i = 0; i < GRAINS; i++) {
        float share = ((float)i + 0.4F * sinf((float)i * 5)) / GRAINS;
        float margin = rail * (CUSHION_SHARE + (1 - CUSHION_SHARE) * share);
        canvas_frame(canvas, box_grown(place->cloth, margin), margin * 0.6F, rail / 36,
                     color_of(WOOD_GRAIN, 0.1F + 0.08F * sinf((float)i * 2.4F)));
    }
    canvas_frame(canvas, box_grown(frame, -0.5F), rail * 0.6F, 1, color_of(WOOD_EDGE, 0.19F));
}

/* `across` is a step of 1 across the rail. */
static void draw_sight(Canvas *canvas, Point at, Point across, float rail, bool diamond) {
    float w = rail * (0.06F + 0.04F * across.x), h = rail * (0.06F + 0.04F * across.y);
    Point corners[] = {{at.x - w, at.y}, {at.x, at.y - h}, {at.x + w, at.y}, {at.x, at.y + h}};
    if (diamond)
        canvas_quad(canvas, corners, color_of(PEARL, 1));
    else
        canvas_disc(canvas, at, rail * 0.075F, 0, color_of(PEARL, 1));
}

/* The inlaid marks, about as far apart on the short rails as on the long ones. */
static void draw_sights(Canvas *canvas, const TablePlace *place, float cushion, bool diamonds) {
    Box cloth = place->cloth, line = box_grown(cloth, (place->rail + cushion) / 2);
    /* The nudge rounds an exact half up, as the page does, whatever a float has made of it. */
    float per_point = 4.00001F / fmaxf(cloth.w, cloth.h);
    long columns = 2 * lroundf(cloth.w * per_point), rows = 2 * lroundf(cloth.h * per_point);
    for (int side = 0; side < 2; side++) {
        Point edge = corner_of(line, 2 * side);
        for (long i = 1; i < columns; i++) {
            Point at = {cloth.x + cloth.w * (float)i / (float)columns, edge.y};
            draw_sight(canvas, at, (Point){0, 1}, place->rail, diamonds);
        }
        for (long i = 1; i < rows; i++) {
            Point at = {edge.x, cloth.y + cloth.h * (float)i / (float)rows};
            draw_sight(canvas, at, (Point){1, 0}, place->rail, diamonds);
        }
    }
}

/* A shadow on the right of the way from one point to the other, which fades out over `reach`. */
static void draw_shade(Canvas *canvas, Point from, Point to, float reach) {
    float share = reach / fmaxf(hypotf(to.x - from.x, to.y - from.y), 1);
    Point out = {(from.y - to.y) * share, (to.x - from.x) * share};
    Point corners[] = {from, to, {to.x + out.x, to.y + out.y}, {from.x + out.x, from.y + out.y}};
    SDL_Color dark = color_of(BLACK, 0.28F), clear = color_of(BLACK, 0);
    canvas_patch(canvas, corners, (SDL_Color[]){dark, dark, clear, clear});
}

static SDL_Color felt_at(Box cloth, Point at) {
    Point centre = box_centre(cloth);
    float away = fminf(2 * hypotf(at.x - centre.x, at.y - centre.y) / hypotf(cloth.w, cloth.h), 1);
    const Stop *stop = &FELT[away > FELT[1].at];
    float share = (away - stop[0].at) / (stop[1].at - stop[0].at);
    return color_of(color_mix(stop[0].color, stop[1].color, share), 1);
}

/* `margin` is how far it runs on under the cushions. */
static void draw_felt(Canvas *canvas, const TablePlace *place, float margin) {
    Box bed = box_grown(place->cloth, margin);
    for (int row = 0; row < FELT_PATCHES; row++) {
        for (int column = 0; column < FELT_PATCHES; column++) {
            Point corners[4];
            SDL_Color colors[4];
            for (int i = 0; i < 4; i++) {
                Point step = corner_of((Box){(float)column, (float)row, 1, 1}, i);
                corners[i] = (Point){bed.x + bed.w * step.x / FELT_PATCHES,
                                     bed.y + bed.h * step.y / FELT_PATCHES};
                colors[i] = felt_at(place->cloth, corners[i]);
            }
            canvas_patch(canvas, corners, colors);
        }
    }
    float reach = fminf(place->rail * 0.2F, fminf(bed.w, bed.h));
    for (int i = 0; i < 4; i++)
        draw_shade(canvas, corner_of(bed, i), corner_of(bed, (i + 1) % 4), reach);
}

static void draw_mitred_cushions(Canvas *canvas, Box cloth, float depth) {
    Box back = box_grown(cloth, depth);
    canvas_fill(canvas, back, depth / 4, color_of(CUSHION, 1));
    canvas_frame(canvas, back, depth / 4, 1, color_of(BLACK, 0.47F));
    for (int i = 0; i < 4; i++)
        canvas_line(canvas, corner_of(cloth, i), corner_of(back, i), 1, color_of(BLACK, 0.27F));
}

/* `corners` are the back, the two ends of the nose, and the other back. */
static void draw_cushion(Canvas *canvas, const Point corners[4], float depth) {
    for (int i = 0; i < 3; i++) draw_shade(canvas, corners[i + 1], corners[i], 0.4F * depth);
    canvas_quad(canvas, corners, color_of(SLOPE[1].color, 1));
    for (size_t i = 1; i < COUNT_OF(SLOPE); i++) {
        Stop near = SLOPE[i - 1], far = SLOPE[i];
        Point band[] = {
            between(corners[1], corners[0], near.at), between(corners[2], corners[3], near.at),
            between(corners[2], corners[3], far.at), between(corners[1], corners[0], far.at)};
        SDL_Color front = color_of(near.color, 1), back = color_of(far.color, 1);
        canvas_patch(canvas, band, (SDL_Color[]){front, front, back, back});
    }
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

static void draw_rounds(Canvas *canvas, const TablePlace *place, const TableOutline *outline,
                        const Round *rounds, size_t count) {
    for (int i = 0; i < outline->hole_count; i++) {
        Hole hole = outline->holes[i];
        float radius = (float)(hole.radius * place->scale);
        for (size_t k = 0; k < count; k++)
            canvas_disc(canvas, layout_project(place, hole.x, hole.y), radius * rounds[k].size,
                        radius * rounds[k].blur, color_of(rounds[k].color, 1));
    }
}

static void draw_pocketed(Canvas *canvas, const TablePlace *place, const TableOutline *outline) {
    float cushion = (float)(outline->jaw_depth * place->scale);
    draw_sights(canvas, place, cushion, true);
    /* The felt hides the inner half of each liner. */
    draw_rounds(canvas, place, outline, LINER, COUNT_OF(LINER));
    draw_felt(canvas, place, cushion);
    draw_rounds(canvas, place, outline, HOLE, COUNT_OF(HOLE));
    draw_jawed_cushions(canvas, place, outline, cushion);
}

void table_draw(Canvas *canvas, const TablePlace *place, const TableOutline *outline) {
    bool outlined = outline && outline->nose_count > 0;
    draw_wood(canvas, place);
    if (outlined && outline->hole_count > 0) {
        draw_pocketed(canvas, place, outline);
        return;
    }
    float cushion = place->rail * CUSHION_SHARE;
    draw_sights(canvas, place, cushion, outlined);
    draw_mitred_cushions(canvas, place->cloth, cushion);
    draw_felt(canvas, place, 0);
}

void table_draw_tray(Canvas *canvas, const TablePlace *place, const Tray *tray) {
    if (tray->room == 0) return;
    Point first = layout_project(place, tray->left, tray->y);
    float radius = (float)(tray->radius * place->scale);
    Box row = {first.x, first.y, place->cloth.w - 2 * (first.x - place->cloth.x), 0};
    for (size_t i = 0; i < COUNT_OF(TRAY); i++)
        canvas_fill(canvas, box_grown(row, TRAY[i].at * radius), 2 * radius,
                    color_of(TRAY[i].color, 1));
}
