#include "viewer/pattern.h"

#include <math.h>

#include "base/number.h"
#include "viewer/theme.h"

enum { CELLS = 12, CIRCLES = 3, SEGMENTS = 240 };

/* Squares, counted from the centre, with CELLS of them along the shorter side. */
static void draw_grid(Canvas *canvas, Box all, float width) {
    Point centre = box_centre(all);
    float cell = fminf(all.w, all.h) / CELLS;
    int reach = (int)(fmaxf(all.w, all.h) / cell / 2);
    for (int i = -reach; i <= reach; i++) {
        SDL_Color color = color_of(i == 0 ? WHITE : INK_SOFT, i == 0 ? 1 : 0.7F);
        float x = centre.x + cell * (float)i, y = centre.y + cell * (float)i;
        canvas_line(canvas, (Point){x, all.y}, (Point){x, all.y + all.h}, width, color);
        canvas_line(canvas, (Point){all.x, y}, (Point){all.x + all.w, y}, width, color);
    }
}

static Point on_circle(Point centre, float radius, int segment) {
    float angle = 2 * (float)M_PI * (float)segment / SEGMENTS;
    return (Point){centre.x + radius * cosf(angle), centre.y + radius * sinf(angle)};
}

static void draw_circle(Canvas *canvas, Point centre, float radius, float width) {
    for (int i = 0; i < SEGMENTS; i++) {
        canvas_line(canvas, on_circle(centre, radius, i), on_circle(centre, radius, i + 1), width,
                    color_of(GREEN, 1));
    }
}

static void draw_number(Window *window, int tile, Point screen) {
    float size = fminf(screen.x, screen.y) / 5;
    Box card = box_around((Point){screen.x / 2, screen.y / 2}, size * 2.4F, size * 1.5F);
    canvas_panel(&window->canvas, card, size / 5, PANEL, INK_SOFT);
    TextStyle style = {.size = size, .color = WHITE, .align = ALIGN_CENTRE, .bold = true};
    lettering_draw(window->lettering, number_text(tile).text, style, card);
}

void pattern_draw(Window *window, Wall wall, Point screen) {
    Canvas *canvas = &window->canvas;
    Box all = wall_picture(wall, screen);
    float width = fmaxf(screen.y / 400, 1), right = all.x + all.w, bottom = all.y + all.h;
    draw_grid(canvas, all, width);
    SDL_Color amber = color_of(AMBER, 1);
    canvas_line(canvas, (Point){all.x, all.y}, (Point){right, bottom}, 2 * width, amber);
    canvas_line(canvas, (Point){all.x, bottom}, (Point){right, all.y}, 2 * width, amber);
    for (int i = 1; i <= CIRCLES; i++)
        draw_circle(canvas, box_centre(all), fminf(all.w, all.h) / 2 * (float)i / CIRCLES,
                    2 * width);
    draw_number(window, wall.tile, screen);
}
