#include "viewer/draw_table.h"

#include <math.h>

#include "base/memory.h"

/* The sizes and colours match the page's, so that a video wall can mix the two clients. */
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

static const float CUSHION_FRACTION = 0.3F; /* The cushion's part of the rail's width. */

typedef struct {
    float at;
    uint32_t color;
} GradientStop;

/* The cloth's gradient runs from the middle to a corner. It is a little darker than the page's,
 * because the page draws a texture over its own. */
static const GradientStop FELT[] = {{0, 0x20875b}, {0.6F, 0x19754d}, {1, 0x10583a}};
/* A cushion's gradient runs from its nose to the wood. */
static const GradientStop SLOPE[] = {
    {0, 0x2a9767}, {0.18F, 0x1c8055}, {0.85F, 0x146642}, {1, 0x0c472d}};
/* The tray's layers. Each one extends `at` ball radii from the tray's middle. */
static const GradientStop TRAY[] = {{1.6F, WOOD}, {1.3F, 0x0b0908}, {1.05F, 0x262b28}};

/* One of the discs that a pocket is drawn with, measured in the pocket's radius. */
typedef struct {
    float size, blur;
    uint32_t color;
} PocketLayer;

static const PocketLayer LINER[] = {{1.17F, 0, 0x8a6a36},
                                    {1.146F, 0.048F, 0xd2b071},
                                    {1.112F, 0.02F, 0x352820},
                                    {1.051F, 0.102F, 0x17110d}};
static const PocketLayer HOLE[] = {
    {1, 0, 0x1a211d}, {0.96F, 0.08F, 0x0d0f0e}, {0.735F, 0.37F, 0x020202}};

static Point lerp_point(Point from, Point to, float fraction) {
    return (Point){from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction};
}

/* Returns corner `i`, counted clockwise from the top left. */
static Point corner_of(Box box, int i) {
    return (Point){box.x + (i == 1 || i == 2 ? box.w : 0), box.y + (i >= 2 ? box.h : 0)};
}

static void draw_wood(Canvas *canvas, const TableTransform *transform) {
    float rail = transform->rail;
    Box frame = box_grown(transform->cloth, rail);
    canvas_shadow(canvas, frame, rail * 0.6F, 0.67F);
    canvas_gradient(canvas, frame,
                    (BoxStyle){rail * 0.6F, 0, color_of(WOOD_LIGHT, 1), color_of(WOOD_DARK, 1)});
    for (int i = 0; i < GRAINS; i++) {
        float fraction = ((float)i + 0.4F * sinf((float)i * 5)) / GRAINS;
        float margin = rail * (CUSHION_FRACTION + (1 - CUSHION_FRACTION) * fraction);
        canvas_outline(canvas, box_grown(transform->cloth, margin), margin * 0.6F, rail / 36,
                       color_of(WOOD_GRAIN, 0.1F + 0.08F * sinf((float)i * 2.4F)));
    }
    canvas_outline(canvas, box_grown(frame, -0.5F), rail * 0.6F, 1, color_of(WOOD_EDGE, 0.19F));
}

/* `across` is a unit vector across the rail. */
static void draw_rail_mark(Canvas *canvas, Point at, Point across, float rail, bool diamond) {
    float w = rail * (0.06F + 0.04F * across.x), h = rail * (0.06F + 0.04F * across.y);
    Point corners[] = {{at.x - w, at.y}, {at.x, at.y - h}, {at.x + w, at.y}, {at.x, at.y + h}};
    if (diamond)
        canvas_quad(canvas, corners, color_of(PEARL, 1));
    else
        canvas_disc(canvas, at, rail * 0.075F, 0, color_of(PEARL, 1));
}

/* Draws the marks in the rails, about as far apart on the short rails as on the long ones. */
static void draw_rail_marks(Canvas *canvas, const TableTransform *transform, float cushion,
                            bool diamonds) {
    Box cloth = transform->cloth, line = box_grown(cloth, (transform->rail + cushion) / 2);
    /* The extra 0.00001 makes an exact half round up despite float error, as it does in the
     * page. */
    float per_point = 4.00001F / fmaxf(cloth.w, cloth.h);
    long columns = 2 * lroundf(cloth.w * per_point), rows = 2 * lroundf(cloth.h * per_point);
    for (int side = 0; side < 2; side++) {
        Point edge = corner_of(line, 2 * side);
        for (long i = 1; i < columns; i++) {
            Point at = {cloth.x + cloth.w * (float)i / (float)columns, edge.y};
            draw_rail_mark(canvas, at, (Point){0, 1}, transform->rail, diamonds);
        }
        for (long i = 1; i < rows; i++) {
            Point at = {edge.x, cloth.y + cloth.h * (float)i / (float)rows};
            draw_rail_mark(canvas, at, (Point){1, 0}, transform->rail, diamonds);
        }
    }
}

/* Draws a shadow on the right-hand side of a segment. It fades out over the distance `reach`. */
static void draw_edge_shadow(Canvas *canvas, Point from, Point to, float reach) {
    float fraction = reach / fmaxf(hypotf(to.x - from.x, to.y - from.y), 1);
    Point out = {(from.y - to.y) * fraction, (to.x - from.x) * fraction};
    Point corners[] = {from, to, {to.x + out.x, to.y + out.y}, {from.x + out.x, from.y + out.y}};
    SDL_Color dark = color_of(BLACK, 0.28F), clear = color_of(BLACK, 0);
    canvas_patch(canvas, corners, (SDL_Color[]){dark, dark, clear, clear});
}

static SDL_Color felt_at(Box cloth, Point at) {
    Point centre = box_centre(cloth);
    float away = fminf(2 * hypotf(at.x - centre.x, at.y - centre.y) / hypotf(cloth.w, cloth.h), 1);
    const GradientStop *stop = &FELT[away > FELT[1].at];
    float fraction = (away - stop[0].at) / (stop[1].at - stop[0].at);
    return color_of(color_mix(stop[0].color, stop[1].color, fraction), 1);
}

/* `margin` is how far the cloth extends under the cushions. */
static void draw_felt(Canvas *canvas, const TableTransform *transform, float margin) {
    Box bed = box_grown(transform->cloth, margin);
    for (int row = 0; row < FELT_PATCHES; row++) {
        for (int column = 0; column < FELT_PATCHES; column++) {
            Point corners[4];
            SDL_Color colors[4];
            for (int i = 0; i < 4; i++) {
                Point step = corner_of((Box){(float)column, (float)row, 1, 1}, i);
                corners[i] = (Point){bed.x + bed.w * step.x / FELT_PATCHES,
                                     bed.y + bed.h * step.y / FELT_PATCHES};
                colors[i] = felt_at(transform->cloth, corners[i]);
            }
            canvas_patch(canvas, corners, colors);
        }
    }
    float reach = fminf(transform->rail * 0.2F, fminf(bed.w, bed.h));
    for (int i = 0; i < 4; i++)
        draw_edge_shadow(canvas, corner_of(bed, i), corner_of(bed, (i + 1) % 4), reach);
}

static void draw_mitred_cushions(Canvas *canvas, Box cloth, float depth) {
    Box back = box_grown(cloth, depth);
    canvas_fill(canvas, back, depth / 4, color_of(CUSHION, 1));
    canvas_outline(canvas, back, depth / 4, 1, color_of(BLACK, 0.47F));
    for (int i = 0; i < 4; i++)
        canvas_line(canvas, corner_of(cloth, i), corner_of(back, i), 1, color_of(BLACK, 0.27F));
}

/* `corners` are one end of the cushion's back, both ends of its nose, and the back's other end. */
static void draw_cushion(Canvas *canvas, const Point corners[4], float depth) {
    for (int i = 0; i < 3; i++) draw_edge_shadow(canvas, corners[i + 1], corners[i], 0.4F * depth);
    canvas_quad(canvas, corners, color_of(SLOPE[1].color, 1));
    for (size_t i = 1; i < COUNT_OF(SLOPE); i++) {
        GradientStop near = SLOPE[i - 1], far = SLOPE[i];
        Point band[] = {lerp_point(corners[1], corners[0], near.at),
                        lerp_point(corners[2], corners[3], near.at),
                        lerp_point(corners[2], corners[3], far.at),
                        lerp_point(corners[1], corners[0], far.at)};
        SDL_Color front = color_of(near.color, 1), back = color_of(far.color, 1);
        canvas_patch(canvas, band, (SDL_Color[]){front, front, back, back});
    }
}

static void draw_jawed_cushions(Canvas *canvas, const TableTransform *transform,
                                const TableOutline *outline, float depth) {
    for (int i = 0; i < outline->edge_count; i += 3) {
        CushionEdge in = outline->edges[i], out = outline->edges[i + 2];
        Point corners[] = {
            layout_project(transform, in.x0, in.y0), layout_project(transform, in.x1, in.y1),
            layout_project(transform, out.x0, out.y0), layout_project(transform, out.x1, out.y1)};
        draw_cushion(canvas, corners, depth);
    }
}

static void draw_pocket_layers(Canvas *canvas, const TableTransform *transform,
                               const TableOutline *outline, const PocketLayer *layers,
                               size_t count) {
    for (int i = 0; i < outline->pocket_count; i++) {
        PocketCircle pocket = outline->pockets[i];
        float radius = (float)(pocket.radius * transform->scale);
        for (size_t k = 0; k < count; k++)
            canvas_disc(canvas, layout_project(transform, pocket.x, pocket.y),
                        radius * layers[k].size, radius * layers[k].blur,
                        color_of(layers[k].color, 1));
    }
}

static void draw_pocketed(Canvas *canvas, const TableTransform *transform,
                          const TableOutline *outline) {
    float cushion = (float)(outline->jaw_depth * transform->scale);
    draw_rail_marks(canvas, transform, cushion, true);
    /* The felt hides the inner half of each liner. */
    draw_pocket_layers(canvas, transform, outline, LINER, COUNT_OF(LINER));
    draw_felt(canvas, transform, cushion);
    draw_pocket_layers(canvas, transform, outline, HOLE, COUNT_OF(HOLE));
    draw_jawed_cushions(canvas, transform, outline, cushion);
}

void draw_table(Canvas *canvas, const TableTransform *transform, const TableOutline *outline) {
    bool outlined = outline && outline->edge_count > 0;
    draw_wood(canvas, transform);
    if (outlined && outline->pocket_count > 0) {
        draw_pocketed(canvas, transform, outline);
        return;
    }
    float cushion = transform->rail * CUSHION_FRACTION;
    draw_rail_marks(canvas, transform, cushion, outlined);
    draw_mitred_cushions(canvas, transform->cloth, cushion);
    draw_felt(canvas, transform, 0);
}

void draw_tray(Canvas *canvas, const TableTransform *transform, const Tray *tray) {
    if (tray->height == 0) return;
    Point first = layout_project(transform, tray->left, tray->y);
    float radius = (float)(tray->radius * transform->scale);
    Box row = {first.x, first.y, transform->cloth.w - 2 * (first.x - transform->cloth.x), 0};
    for (size_t i = 0; i < COUNT_OF(TRAY); i++)
        canvas_fill(canvas, box_grown(row, TRAY[i].at * radius), 2 * radius,
                    color_of(TRAY[i].color, 1));
}
