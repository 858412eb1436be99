#include "viewer/stage.h"

#include <math.h>

/* In points: how near a small ball a press must be, and the shortest drag that is not a click. */
static const float REACH = 6, LEAST_DRAG = 8;
/* A shot ball covers the length of its arrow in this many ticks. */
static const double SHOT_TICKS = 30;

static TablePlace whole_table(const App *app) {
    const SceneMessage *scene = mirror_scene(&app->mirror);
    double width = scene ? scene->width : 5, height = scene ? scene->height : 4;
    if (!app->wall.columns) return layout_table(app->layout.stage, width, height);
    Point screen = {app->layout.window.w, app->layout.window.h};
    return wall_table(wall_picture(app->wall, screen), width, height);
}

TablePlace stage_place(const App *app) { return camera_place(app->camera, whole_table(app)); }

void stage_zoom(App *app, Point pivot, float doublings) {
    camera_zoom(&app->camera, whole_table(app), pivot, doublings);
}

static Point centre_of(const App *app, const TablePlace *place, size_t id) {
    BallMotion ball = playback_ball(&app->mirror.playback, id);
    return layout_project(place, ball.x, ball.y);
}

static bool may_shoot(const App *app) { return app_enabled(app, CONTROL_DT); }

void stage_grab(App *app, Point point) {
    app->drag = (Drag){.kind = DRAG_TABLE, .from = point, .to = point};
    if (!may_shoot(app)) return;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    TablePlace place = stage_place(app);
    double nearest = REACH;
    for (size_t id = 0; id < scene->n; id++) {
        Point centre = centre_of(app, &place, id);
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
    *ball = centre_of(app, &place, drag->ball);
    return hypotf(drag->to.x - drag->from.x, drag->to.y - drag->from.y) >= LEAST_DRAG;
}

void stage_release(App *app) {
    Point ball, tip = app->drag.to;
    if (stage_aiming(app, &ball)) {
        double unit = stage_place(app).scale * SHOT_TICKS * app_value(app, CONTROL_DT);
        app_shoot(app, app->drag.ball, (tip.x - ball.x) / unit, (ball.y - tip.y) / unit);
    }
    app->drag.kind = DRAG_NONE;
}
