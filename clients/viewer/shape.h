/* Points and rectangles in the window. They are measured from its top-left corner in points, and a
 * point is one pixel at normal density. */
#pragma once

#include <stdbool.h>

typedef struct {
    float x, y;
} Point;

typedef struct {
    float x, y, w, h;
} Box;

static inline bool box_contains(Box box, Point point) {
    return point.x >= box.x && point.x < box.x + box.w && point.y >= box.y &&
           point.y < box.y + box.h;
}

static inline Point box_centre(Box box) { return (Point){box.x + box.w / 2, box.y + box.h / 2}; }

static inline Box box_around(Point centre, float w, float h) {
    return (Box){centre.x - w / 2, centre.y - h / 2, w, h};
}

/* Returns the box enlarged by `by` on every side, or shrunk if `by` is negative. */
static inline Box box_grown(Box box, float by) {
    return (Box){box.x - by, box.y - by, box.w + 2 * by, box.h + 2 * by};
}

static inline Box box_moved(Box box, float right, float down) {
    return (Box){box.x + right, box.y + down, box.w, box.h};
}
