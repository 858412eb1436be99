/* Checks the starting positions of balls, and chooses random ones. Nothing here compares all pairs
 * of balls. */
#pragma once

#include "base/error.h"
#include "physics/clearance.h"
#include "physics/law.h"

static inline Space space_of(const WorldDef *def) {
    return (Space){def->box.width, def->box.height, def->experiment.periodic_x,
                   def->experiment.periodic_y};
}

/* Fails if a ball is outside the box or if some overlap. The error's field is "balls", and its
 * items are the ball or one overlapping pair; the message also counts the pairs. Balls may touch,
 * to within rounding, so any sample of a world passes. At a seam only the centre must be inside. */
bool placement_check(Space space, const BallDef *balls, uint32_t count, Error *error);

/* Gives random positions to balls[fixed] up to balls[count - 1], which share one radius, clear of
 * the first `fixed` balls and of each other. It always ends, and fits as many balls as a hexagonal
 * lattice would. If there are more, it fails with the field "n" and says how many it can place in
 * all. */
bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error);

#define EVERYWHERE ((Rect){-INFINITY, -INFINITY, INFINITY, INFINITY})

/* The part of `centres` where a ball of that radius is clear of the walls. It is inside out if
 * there is none. */
Rect placement_limits(Space space, Rect centres, double radius);

/* What placement_fill() is given, and also obstacles, seams and a rectangle for the centres. */
typedef struct {
    Space space;
    const Clearance *clearance;
    Rect centres;
    double radius; /* No ball that is to be placed is larger. */
    BallDef *balls;
    uint32_t fixed, count;
    Random *random;
} FillRequest;

/* Places balls as placement_fill() does, and returns how many could be placed, counting the fixed
 * ones. If that is less than `count`, the positions that it gave mean nothing. */
uint32_t placement_try_fill(const FillRequest *fill);
/* Fails as placement_fill() does when only `placed` of `count` balls fit. */
bool placement_refuse(Space space, uint32_t count, uint32_t placed, double radius, Error *error);

/* Fails unless balls[id] is inside the box and clear of the rest. The message names any ball that
 * it overlaps. */
bool placement_check_one(Space space, const BallDef *balls, uint32_t count, uint32_t id,
                         Error *error);

/* These are placement_check() and placement_check_one() without the box, for a table of another
 * shape. If `ids` is not NULL, errors call balls[i] by the number ids[i]. */
bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error);
bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error);
