#include "viewer/stage.h"

#include <math.h>

/* In points: how near a small ball a press must be, and the shortest drag that is not a click. */
static const float REACH = 6, MIN_DRAG = 8;
/* A shot ball covers the length of its arrow in this many ticks. */
static const double SHOT_TICKS = 30;
/* On cloth it sets off to cover it in this many seconds, but no faster than a hard break, in m/s.
 */
static const double CLOTH_SHOT_SECONDS = 0.25, FASTEST_ON_CLOTH = 12;

static TablePlace whole_table(const App *app) {
    Extent extent = extent_of(mirror_scene(&app->mirror));
    if (!app->wall.columns) return layout_table(app->layout.stage, extent);
    Point screen = {app->layout.window.w, app->layout.window.h};
    return wall_table(wall_picture(app->wall, screen), extent);
}

TablePlace stage_place(const App *app) { return camera_place(app->camera, whole_table(app)); }

void stage_zoom(App *app, Point pivot, float doublings) {
    camera_zoom(&app->camera, whole_table(app), pivot, doublings);
}

/* Whether it is on the table. */
static bool find_ball(const App *app, const TablePlace *place, size_t id, Point *centre) {
    BallMotion ball = playback_ball(&app->mirror.playback, id);
    *centre = layout_project(place, ball.x, ball.y);
    return !ball.pocketed;
}

static bool may_shoot(const App *app) { return app_enabled(app, CONTROL_DT); }

void stage_grab(App *app, Point point) {
    app->drag = (Drag){.kind = DRAG_TABLE, .from = point, .to = point};
    if (!may_shoot(app)) return;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    TablePlace place = stage_place(app);
    double nearest = REACH;
    for (size_t id = 0; id < scene->n; id++) {
        Point centre;
        if (!find_ball(app, &place, id, &centre)) continue;
        double gap =
            hypotf(centre.x - point.x, centre.y - point.y) - scene->balls[id].radius * place.scale;
        if (gap >= nearest) continue;
        nearest = gap;
        app->drag = (Drag){DRAG_BALL, point, point, id, scene->run};
    }
}

void stage_drag(App *app, Point point) {
    Point by = {point.x - app->drag.to.x, point.y - app->drag.to.y};
    if (app->drag.kind == DRAG_TABLE) camera_pan(&app->camera, whole_table(app), by);
    app->drag.to = point;
}

bool stage_aiming(const App *app, Point *ball) {
    const Drag *drag = &app->drag;
    if (drag->kind != DRAG_BALL || !may_shoot(app)) return false;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    if (scene->run != drag->run || drag->ball >= scene->n) return false;
    TablePlace place = stage_place(app);
    if (!find_ball(app, &place, drag->ball, ball)) return false;
    return hypotf(drag->to.x - drag->from.x, drag->to.y - drag->from.y) >= MIN_DRAG;
}

/* The time in which a shot would cover its arrow, of `length` in the scene, if nothing slowed it.
 */
static double shot_time(const App *app, double length) {
    if (!mirror_scene(&app->mirror)->cloth) return SHOT_TICKS * app_value(app, CONTROL_DT);
    return fmax(CLOTH_SHOT_SECONDS, length / FASTEST_ON_CLOTH);
}

void stage_release(App *app) {
    Point ball, tip = app->drag.to;
    if (stage_aiming(app, &ball)) {
        double scale = stage_place(app).scale;
        double x = (tip.x - ball.x) / scale, y = (ball.y - tip.y) / scale;
        double time = shot_time(app, hypot(x, y));
        app_shoot(app, app->drag.ball, x / time, y / time);
    }
    app->drag.kind = DRAG_NONE;
}
