#include "viewer/render.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/number.h"
#include "viewer/draw_balls.h"
#include "viewer/draw_table.h"
#include "viewer/draw_ui.h"
#include "viewer/input.h"

/* The test pattern's sizes and colours match the page's, so that the two line up on one wall. */
enum { TEST_BACKGROUND = 0x101418, GRID = 0x76828c, DIAGONAL = 0xffd24a, CIRCLE = 0x5cc8ff };
enum { CELLS = 6 }; /* The number of grid cells along a screen's shorter side. */

typedef struct {
    float width;
    SDL_Color color;
} Stroke;

/* `weight` is in hundredths of a cell. */
static Stroke make_stroke(const Canvas *canvas, uint32_t color, float weight, float cell) {
    return (Stroke){fmaxf(weight * cell / 100, 1 / canvas->density), color_of(color, 1)};
}

static void draw_line(Canvas *canvas, Point from, Point to, Stroke stroke) {
    canvas_line(canvas, from, to, stroke.width, stroke.color);
}

/* Draws a square grid with a crossing at the centre of `all`. */
static void draw_grid(Canvas *canvas, Box all, float cell) {
    Point centre = box_centre(all);
    Stroke stroke = make_stroke(canvas, GRID, 1, cell);
    int reach = (int)(fmaxf(all.w, all.h) / cell / 2);
    for (int i = -reach; i <= reach; i++) {
        float x = centre.x + cell * (float)i, y = centre.y + cell * (float)i;
        draw_line(canvas, (Point){x, all.y}, (Point){x, all.y + all.h}, stroke);
        draw_line(canvas, (Point){all.x, y}, (Point){all.x + all.w, y}, stroke);
    }
}

static void draw_circle(Canvas *canvas, Point centre, float radius, Stroke stroke) {
    /* This many segments stay within a tenth of a pixel of the circle. */
    int segments = (int)ceilf(7.1F * sqrtf(radius * canvas->density));
    Point from = {centre.x + radius, centre.y};
    for (int i = 1; i <= segments; i++) {
        float angle = 2 * (float)M_PI * (float)i / (float)segments;
        Point to = {centre.x + radius * cosf(angle), centre.y + radius * sinf(angle)};
        draw_line(canvas, from, to, stroke);
        from = to;
    }
}

static void draw_tile_label(Window *window, Wall wall, Point centre, float cell) {
    Box card = box_around(centre, 2.6F * cell, 2 * cell);
    canvas_fill(&window->canvas, card, 0, color_of(TEST_BACKGROUND, 1));
    TextStyle style = {.size = 1.1F * cell, .color = WHITE, .align = ALIGN_CENTRE, .bold = true};
    font_draw(window->font, number_text(wall.tile).text, style, box_moved(card, 0, -0.08F * cell));

    char text[2 * NUMBER_SIZE];
    snprintf(text, sizeof text, "%dx%d, bezel %g", wall.columns, wall.rows, wall.bezel);
    style = (TextStyle){.size = 0.24F * cell, .color = WHITE, .align = ALIGN_CENTRE};
    font_draw(window->font, text, style, box_moved(card, 0, 0.667F * cell));
}

static void draw_test_pattern(Window *window, Wall wall, Point screen) {
    Canvas *canvas = &window->canvas;
    Box all = wall_bounds(wall, screen), own = {0, 0, screen.x, screen.y};
    float cell = fminf(screen.x, screen.y) / CELLS, right = all.x + all.w, bottom = all.y + all.h;
    canvas_fill(canvas, box_grown(own, 1), 0, color_of(TEST_BACKGROUND, 1));
    draw_grid(canvas, all, cell);
    Stroke diagonal = make_stroke(canvas, DIAGONAL, 2.5F, cell);
    draw_line(canvas, (Point){all.x, all.y}, (Point){right, bottom}, diagonal);
    draw_line(canvas, (Point){all.x, bottom}, (Point){right, all.y}, diagonal);
    Stroke circle = make_stroke(canvas, CIRCLE, 2.5F, cell),
           edge = make_stroke(canvas, WHITE, 4, cell);
    for (int i = 2; (float)i * cell < hypotf(all.w, all.h) / 2; i += 2)
        draw_circle(canvas, box_centre(all), (float)i * cell, circle);
    canvas_outline(canvas, own, 0, edge.width, edge.color);
    draw_tile_label(window, wall, box_centre(own), cell);
}

static void draw_scene(Window *window, const App *app, Box clip) {
    Canvas *canvas = &window->canvas;
    const SceneMessage *scene = client_state_scene(&app->state);
    BallView view = {scene, &app->state.playback, app_table_transform(app), clip,
                     table_bounds(scene).tray};
    canvas_clip(canvas, &clip);
    canvas->greyscale = !app->state.live && !app->wall.columns;
    draw_table(canvas, &view.transform, scene ? &scene->outline : NULL);
    draw_tray(canvas, &view.transform, &view.tray);
    if (scene) draw_balls(canvas, window->sprites, &view);
    if (scene && app->arrows) draw_velocity_arrows(canvas, &view);
    Point ball;
    if (input_is_aiming(app, &ball)) draw_aim_arrow(canvas, ball, app->drag.to);
    canvas->greyscale = false;
    canvas_clip(canvas, NULL);
}

static void draw_background(Canvas *canvas, Box room) {
    canvas_gradient(canvas, box_grown(room, 1),
                    (BoxStyle){0, 0, color_of(BACKGROUND_TOP, 1), color_of(BACKGROUND_BOTTOM, 1)});
}

static void draw_tile(Window *window, const App *app, Point size) {
    if (app->test_pattern) {
        draw_test_pattern(window, app->wall, size);
        return;
    }
    canvas_fill(&window->canvas, box_grown(app->layout.window, 1), 0, color_of(BLACK, 1));
    bool has_picture = client_state_scene(&app->state) && !app->state.locked;
    if (has_picture) draw_scene(window, app, app->layout.window);
    if (app->state.live) return;
    if (has_picture)
        draw_reconnecting_badge(window, app->layout.window);
    else
        draw_overlays(window, app);
}

static void draw_with_ui(Window *window, const App *app) {
    Box all = app->layout.window, viewport = app->layout.viewport;
    draw_background(&window->canvas, all);
    if (app->test_pattern)
        draw_test_pattern(window, (Wall){1, 1, 1, 0}, (Point){all.w, all.h});
    else /* Only a table that is shown whole may cast its shadow beyond the viewport. */
        draw_scene(window, app,
                   app->camera.zoom_log2 > 0 ? (Box){0, viewport.y, all.w, viewport.h} : all);
    draw_header(window, app);
    draw_controls(window, app);
    draw_overlays(window, app);
}

void render_frame(Window *window, App *app) {
    Point size = window_begin_frame(window);
    app->layout = layout_make(size.x, size.y, app_control_set(app));
    if (app->wall.columns)
        draw_tile(window, app, size);
    else
        draw_with_ui(window, app);
}

void render_title(Window *window, const App *app) {
    const SceneMessage *scene = client_state_scene(&app->state);
    const char *notice = app_notice(app);
    Buffer title = {0};
    buffer_add_text(&title, "Carom - ");
    if (app_control_set(app).tables) buffer_printf(&title, "[%s] ", app_table(app));
    if (app->state.live && *scene->name) buffer_printf(&title, "%s - ", scene->name);
    buffer_add_text(&title, app_status(app));
    if (app->state.live && app_control_set(app).watching) buffer_add_text(&title, " (watching)");
    if (*notice) buffer_printf(&title, ": %s", notice);
    if (strcmp(title.data, SDL_GetWindowTitle(window->handle)) != 0)
        SDL_SetWindowTitle(window->handle, title.data);
    buffer_free(&title);
}
