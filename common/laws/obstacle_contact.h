/* When a ball meets a part of an obstacle.
 *
 * A face acts only on a ball whose centre is on its side. The hit is the first moment at which the
 * ball touches the face, is closing, and is alongside it. A brush, as contact.h defines it, is no
 * hit. The order of the arithmetic is part of the law. */
#pragma once

#include "laws/contact.h"
#include "laws/obstacle_parts.h"

/* A ball from some moment on. */
typedef struct {
    BallSample start;
    double radius, gravity;
    const Box *box;
} Flight;

/* Returns how long the ball takes to hit the part, or infinity. A hit later than `horizon` may also
 * be given as a later time, which saves work. The horizon never changes the bits of an answer
 * within it. */
double part_contact(const Part *part, const Flight *flight, double horizon);

/* Whether a surface always sends a ball away with some speed. A ball that only touches such a
 * surface can hit it. Any other surface needs an approach, or the hit could repeat for ever. */
static inline bool surface_forces_rebound(Vec2 normal, bool is_hollow, double gravity) {
    return is_hollow || (gravity > 0 && normal.y > 0);
}
