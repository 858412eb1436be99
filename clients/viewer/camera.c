#include "viewer/camera.h"

#include <math.h>

static const float MAX_DOUBLINGS = 5;

TablePlace camera_place(Camera camera, TablePlace whole) {
    float zoom = exp2f(camera.doublings);
    Box cloth = box_around(box_centre(whole.cloth), whole.cloth.w * zoom, whole.cloth.h * zoom);
    return (TablePlace){box_moved(cloth, -camera.aim.x * cloth.w, -camera.aim.y * cloth.h),
                        whole.rail * zoom, whole.scale * zoom};
}

void camera_pan(Camera *camera, TablePlace whole, Point by) {
    float zoom = exp2f(camera->doublings), reach = (1 - 1 / zoom) / 2;
    camera->aim.x = fminf(fmaxf(camera->aim.x - by.x / (whole.cloth.w * zoom), -reach), reach);
    camera->aim.y = fminf(fmaxf(camera->aim.y - by.y / (whole.cloth.h * zoom), -reach), reach);
}

void camera_zoom(Camera *camera, TablePlace whole, Point pivot, float doublings) {
    float before = camera->doublings;
    camera->doublings = fminf(fmaxf(before + doublings, 0), MAX_DOUBLINGS);
    float back = 1 - exp2f(camera->doublings - before);
    Point centre = box_centre(whole.cloth);
    camera_pan(camera, whole, (Point){(pivot.x - centre.x) * back, (pivot.y - centre.y) * back});
}
