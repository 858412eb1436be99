#include "viewer/view.h"

#include <string.h>

#include "base/buffer.h"
#include "viewer/balls.h"
#include "viewer/controls.h"
#include "viewer/header.h"
#include "viewer/overlays.h"
#include "viewer/pattern.h"
#include "viewer/stage.h"
#include "viewer/table.h"
#include "viewer/theme.h"

static void draw_stage(Window *window, const App *app, Box sight) {
    Canvas *canvas = &window->canvas;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    Moment moment = {scene, &app->mirror.playback, stage_place(app), sight, extent_of(scene).tray};
    canvas_clip(canvas, &sight);
    canvas->drained = !app->mirror.live && !app->wall.columns;
    table_draw(canvas, &moment.place, scene ? &scene->outline : NULL);
    table_draw_tray(canvas, &moment.place, &moment.tray);
    if (scene) balls_draw(canvas, window->sprites, &moment);
    if (scene && app->arrows) balls_draw_arrows(canvas, &moment);
    Point ball;
    if (stage_aiming(app, &ball)) balls_draw_aim(canvas, ball, app->drag.to);
    canvas->drained = false;
    canvas_clip(canvas, NULL);
}

static void draw_room(Canvas *canvas, Box room) {
    canvas_paint(canvas, box_grown(room, 1),
                 (Paint){0, 0, color_of(ROOM_TOP, 1), color_of(ROOM_BOTTOM, 1)});
}

static void draw_tile(Window *window, const App *app, Point size) {
    if (app->pattern) {
        pattern_draw(window, app->wall, size);
        return;
    }
    canvas_fill(&window->canvas, box_grown(app->layout.window, 1), 0, color_of(BLACK, 1));
    bool has_picture = mirror_scene(&app->mirror) && !app->mirror.locked;
    if (has_picture) draw_stage(window, app, app->layout.window);
    if (app->mirror.live) return;
    if (has_picture)
        overlays_draw_reconnecting(window, app->layout.window);
    else
        overlays_draw(window, app);
}

static void draw_desk(Window *window, const App *app) {
    Box all = app->layout.window, stage = app->layout.stage;
    draw_room(&window->canvas, all);
    if (app->pattern)
        pattern_draw(window, (Wall){1, 1, 1, 0}, (Point){all.w, all.h});
    else /* Only a table that is shown whole may cast its shadow beyond the stage. */
        draw_stage(window, app,
                   app->camera.doublings > 0 ? (Box){0, stage.y, all.w, stage.h} : all);
    header_draw(window, app);
    controls_draw(window, app);
    overlays_draw(window, app);
}

void view_draw(Window *window, App *app) {
    Point size = window_begin_frame(window);
    app->layout = layout_make(size.x, size.y, app_offer(app));
    if (app->wall.columns)
        draw_tile(window, app, size);
    else
        draw_desk(window, app);
}

void view_set_title(Window *window, const App *app) {
    const SceneMessage *scene = mirror_scene(&app->mirror);
    const char *notice = overlays_notice(app);
    Buffer title = {0};
    buffer_add_text(&title, "Carom - ");
    if (app_offer(app).tables) buffer_printf(&title, "[%s] ", app_table(app));
    if (app->mirror.live && *scene->name) buffer_printf(&title, "%s - ", scene->name);
    buffer_add_text(&title, app_status(app));
    if (app->mirror.live && app_offer(app).watching) buffer_add_text(&title, " (watching)");
    if (*notice) buffer_printf(&title, ": %s", notice);
    if (strcmp(title.data, SDL_GetWindowTitle(window->handle)) != 0)
        SDL_SetWindowTitle(window->handle, title.data);
    buffer_free(&title);
}
