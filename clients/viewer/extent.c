#include "viewer/extent.h"

#include <math.h>

static const double RAIL_PER_REACH = 1.2;
/* In radii: from the rail down to the tray's middle, to its far edge, and from ball to ball. */
static const double TRAY_MIDDLE = 2.3, TRAY_EDGE = 3.9, TRAY_PITCH = 2.3;

static Tray tray_of(const SceneMessage *scene, double rail) {
    double radius = 0, gaps = fmax((double)scene->n - 1, 1);
    for (size_t id = 0; id < scene->n; id++) radius = fmax(radius, scene->balls[id].radius);
    double pitch = fmin(TRAY_PITCH * radius, scene->width / gaps);
    return (Tray){(scene->width - gaps * pitch) / 2, -rail - TRAY_MIDDLE * radius, pitch, radius,
                  TRAY_EDGE * radius};
}

Extent extent_of(const SceneMessage *scene) {
    if (!scene) return (Extent){.width = 5, .height = 4};
    double rail = RAIL_PER_REACH * scene->outline.reach;
    return (Extent){scene->width, scene->height, rail, rail > 0 ? tray_of(scene, rail) : (Tray){0}};
}
