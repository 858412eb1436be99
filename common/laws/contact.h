/* When a point under constant acceleration first comes within reach of another, or of a line.
 *
 * A contact is a moment at which the gap is 0 or less and is closing, on a stretch that goes on to
 * an overlap beyond rounding. So things that touch and part, or only brush, make none; and things
 * that touch and are pressed together make one at once. */
#pragma once

/* At time s it is at (x, y) + (vx, vy) * s + (ax, ay) * s^2 / 2. */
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

/* The first contact with the circle of `radius` about the origin, from 0 to `span`; or infinity.
 * Beyond `horizon` the answer may be given as infinity too, which saves work and changes no bits.
 */
double contact_with_circle(const Path *path, double radius, double span, double horizon);

/* The same for a gap of `gap` + `speed` * s + `acceleration` * s^2 / 2, on the scale of `radius`.
 */
double contact_with_line(double gap, double speed, double acceleration, double radius, double span);
