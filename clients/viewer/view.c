#include "viewer/view.h"

#include <string.h>

#include "base/buffer.h"
#include "viewer/balls.h"
#include "viewer/controls.h"
#include "viewer/header.h"
#include "viewer/overlays.h"
#include "viewer/table.h"
#include "viewer/theme.h"

static void draw_stage(Window *window, const App *app, uint64_t now_ns) {
    Canvas *canvas = &window->canvas;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    TablePlace place =
        layout_table(app->layout.stage, scene ? scene->width : 5, scene ? scene->height : 4);
    canvas->drained = !app->mirror.live;
    table_draw(canvas, &place);
    if (scene) {
        Moment moment = {scene, playback_blend(&app->mirror.playback, now_ns), place};
        balls_draw(canvas, window->sprites, &moment);
        if (app->arrows) balls_draw_arrows(canvas, &moment);
    }
    canvas->drained = false;
}

void view_draw(Window *window, App *app, uint64_t now_ns) {
    Point size = window_begin_frame(window);
    app->layout = layout_make(size.x, size.y, app_offer(app));
    canvas_paint(&window->canvas, box_grown(app->layout.window, 1),
                 (Paint){0, 0, color_of(ROOM_TOP, 1), color_of(ROOM_BOTTOM, 1)});
    draw_stage(window, app, now_ns);
    header_draw(window, app);
    controls_draw(window, app);
    overlays_draw(window, app);
    window_end_frame(window);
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
