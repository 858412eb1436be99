/* Obstacles, taken apart into the pieces that a ball can meet. A peg is one part. A segment is a
 * flat part and two end points, and an arc is a convex part, a hollow part and two end points. An
 * end point is a peg of radius 0. Near a seam, each image of an obstacle has parts of its own. */
#pragma once

#include "physics/grid.h"
#include "physics/law.h"
#include "physics/portable_math.h"

typedef enum { PART_PEG, PART_FLAT, PART_CONVEX, PART_HOLLOW } PartKind;

typedef struct {
    Vec2 center; /* For a flat part, this is its first end. */
    double radius;
    PartKind kind;
    uint32_t obstacle; /* The index of the obstacle in the definition. */
    Rect bounds;
    /* For an arc, these are the unit vectors from its centre to its ends. For a flat part, `first`
     * is the unit vector along it. */
    Vec2 first, last;
    double length; /* For an arc, this is in degrees. */
} Part;

typedef struct {
    Part *items;
    uint32_t count;
} Parts;

/* Takes the closed obstacles apart, in order. It leaves out parts that are more than `reach`
 * outside `box`. Release the result with free(parts.items). */
Parts parts_create(const ExperimentDef *experiment, const Box *box, double reach);

static inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
static inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

/* The functions below take a place as an offset from the part's `center`. */
static inline Vec2 part_offset(const Part *part, double x, double y) {
    return (Vec2){x - part->center.x, y - part->center.y};
}

/* Whether a place is between the part's ends, or no more than `tolerance` beyond them. */
bool part_is_alongside(const Part *part, Vec2 offset, double tolerance);
/* The unit vector along which the part would push a ball that is there. */
Vec2 part_normal(const Part *part, Vec2 offset);
/* The distance to the nearest point of the part. It is negative inside a peg. */
double part_distance(const Part *part, Vec2 offset);
/* How far from the centre of a round part a ball of `radius` is when it meets that part. */
double part_contact_radius(const Part *part, double radius);

/* A ball of `radius` can hit a part only from within this distance, if rounding may have moved it
 * by `slack`. */
static inline double part_reach(double radius, double slack) {
    return radius * (1 + 0x1p-20) + 4 * slack;
}
