#include "viewer/pattern.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "viewer/theme.h"

/* Every measure and colour is that of the page's wall/pattern.js, so that the two line up. */
enum { GROUND = 0x101418, GRID = 0x76828c, DIAGONAL = 0xffd24a, CIRCLE = 0x5cc8ff };
enum { CELLS = 6 }; /* Along a screen's shorter side. */

typedef struct {
    float width;
    SDL_Color color;
} Stroke;

/* `weight` is in hundredths of a cell. */
static Stroke stroke_of(const Canvas *canvas, uint32_t color, float weight, float cell) {
    return (Stroke){fmaxf(weight * cell / 100, 1 / canvas->density), color_of(color, 1)};
}

static void draw_line(Canvas *canvas, Point from, Point to, Stroke stroke) {
    canvas_line(canvas, from, to, stroke.width, stroke.color);
}

/* Squares, counted from the centre. */
static void draw_grid(Canvas *canvas, Box all, float cell) {
    Point centre = box_centre(all);
    Stroke stroke = stroke_of(canvas, GRID, 1, cell);
    int reach = (int)(fmaxf(all.w, all.h) / cell / 2);
    for (int i = -reach; i <= reach; i++) {
        float x = centre.x + cell * (float)i, y = centre.y + cell * (float)i;
        draw_line(canvas, (Point){x, all.y}, (Point){x, all.y + all.h}, stroke);
        draw_line(canvas, (Point){all.x, y}, (Point){all.x + all.w, y}, stroke);
    }
}

static void draw_circle(Canvas *canvas, Point centre, float radius, Stroke stroke) {
    /* Enough to stay within a tenth of a pixel of the circle. */
    int segments = (int)ceilf(7.1F * sqrtf(radius * canvas->density));
    Point from = {centre.x + radius, centre.y};
    for (int i = 1; i <= segments; i++) {
        float angle = 2 * (float)M_PI * (float)i / (float)segments;
        Point to = {centre.x + radius * cosf(angle), centre.y + radius * sinf(angle)};
        draw_line(canvas, from, to, stroke);
        from = to;
    }
}

static void draw_label(Window *window, Wall wall, Point centre, float cell) {
    Box card = box_around(centre, 2.6F * cell, 2 * cell);
    canvas_fill(&window->canvas, card, 0, color_of(GROUND, 1));
    TextStyle style = {.size = 1.1F * cell, .color = WHITE, .align = ALIGN_CENTRE, .bold = true};
    lettering_draw(window->lettering, number_text(wall.tile).text, style,
                   box_moved(card, 0, -0.08F * cell));

    char words[2 * NUMBER_SIZE];
    snprintf(words, sizeof words, "%dx%d, bezel %g", wall.columns, wall.rows, wall.bezel);
    style = (TextStyle){.size = 0.24F * cell, .color = WHITE, .align = ALIGN_CENTRE};
    lettering_draw(window->lettering, words, style, box_moved(card, 0, 0.667F * cell));
}

void pattern_draw(Window *window, Wall wall, Point screen) {
    Canvas *canvas = &window->canvas;
    Box all = wall_picture(wall, screen), own = {0, 0, screen.x, screen.y};
    float cell = fminf(screen.x, screen.y) / CELLS, right = all.x + all.w, bottom = all.y + all.h;
    canvas_fill(canvas, box_grown(own, 1), 0, color_of(GROUND, 1));
    draw_grid(canvas, all, cell);
    Stroke diagonal = stroke_of(canvas, DIAGONAL, 2.5F, cell);
    draw_line(canvas, (Point){all.x, all.y}, (Point){right, bottom}, diagonal);
    draw_line(canvas, (Point){all.x, bottom}, (Point){right, all.y}, diagonal);
    Stroke circle = stroke_of(canvas, CIRCLE, 2.5F, cell), edge = stroke_of(canvas, WHITE, 4, cell);
    for (int i = 2; (float)i * cell < hypotf(all.w, all.h) / 2; i += 2)
        draw_circle(canvas, box_centre(all), (float)i * cell, circle);
    canvas_frame(canvas, own, 0, edge.width, edge.color);
    draw_label(window, wall, box_centre(own), cell);
}
