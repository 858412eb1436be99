#include "viewer/wall.h"

#include <math.h>

/* In lengths of the picture's shorter side. */
static const float RAIL = 0.052F, MARGIN = 0.025F;

Box wall_picture(Wall wall, Point screen) {
    float gap = (float)wall.bezel * screen.x;
    Point step = {screen.x + gap, screen.y + gap};
    int column = (wall.tile - 1) % wall.columns, row = (wall.tile - 1) / wall.columns;
    return (Box){-step.x * (float)column, -step.y * (float)row, step.x * (float)wall.columns - gap,
                 step.y * (float)wall.rows - gap};
}

TablePlace wall_table(Box picture, Extent extent) {
    float side = fminf(picture.w, picture.h);
    return layout_fit(box_grown(picture, -side * MARGIN), side * RAIL, extent);
}
