/* Finds when a point under constant acceleration first reaches a circle or a line.
 *
 * A contact is a moment at which the gap is 0 or less and is closing, and goes on closing to an
 * overlap greater than rounding. So bodies that touch and separate, or only graze, make no contact.
 * Bodies that touch and are pressed together make one at once. */
#pragma once

#include <stdbool.h>

/* An overlap below this fraction of the radius counts as rounding. */
#define OVERLAP_TOLERANCE 0x1p-36

/* At time s the point is at (x, y) + (vx, vy) * s + (ax, ay) * s^2 / 2. */
typedef struct {
    double x, y, vx, vy, ax, ay;
} Path;

static inline Path path_after(const Path *path, double s) {
    return (Path){path->x + (path->vx + path->ax * s / 2) * s,
                  path->y + (path->vy + path->ay * s / 2) * s,
                  path->vx + path->ax * s,
                  path->vy + path->ay * s,
                  path->ax,
                  path->ay};
}

/* Returns the time, from 0 to `span`, of the first contact with the circle of `radius` about the
 * origin, or infinity if there is none. A contact later than `horizon` may also be given as
 * infinity, which saves work. The horizon never changes the bits of a finite answer. */
double contact_with_circle(const Path *path, double radius, double span, double horizon);

/* A contact, and the time until which the gap would go on closing. */
typedef struct {
    double touch, end;
} Approach;

/* Finds every contact with the circle, of which there are at most two, and returns their number. If
 * `from_inside` is set, the point meets the circle from within. `span` and `horizon` are as above.
 */
int contact_approaches(const Path *path, double radius, bool from_inside, double span,
                       double horizon, Approach found[2]);

/* Returns the time of the first contact with a line whose gap is `gap` + `speed` * s +
 * `acceleration` * s^2 / 2. `radius` sets the scale of the overlap that counts as rounding. */
double contact_with_line(double gap, double speed, double acceleration, double radius, double span);
