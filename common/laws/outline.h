/* The cushions and pockets of a table with cloth. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "physics/portable_math.h"

/* A straight piece of cushion, with the cloth on its left. */
typedef struct {
    Vec2 from, to;
    Vec2 normal; /* A unit vector towards the cloth. */
    double length;
    const char *side; /* "left", "right", "bottom" or "top". */
} Cushion;

/* A ball drops when its centre comes within `radius` of `centre`. */
typedef struct {
    Vec2 centre;
    double radius;
} Pocket;

enum { MAX_POCKETS = 6, MAX_CUSHIONS = 3 * MAX_POCKETS };

/* The cushions go round the table anticlockwise. With pockets they come in groups of three, a rail
 * between two jaws, and pocket k lies between groups k - 1 and k. */
typedef struct Outline {
    Cushion cushions[MAX_CUSHIONS];
    Pocket pockets[MAX_POCKETS];
    uint32_t cushion_count, pocket_count;
} Outline;

/* The size, in ball radii, of the smallest table that has room for pockets. */
enum { OUTLINE_MIN_WIDTH = 14, OUTLINE_MIN_HEIGHT = 8 };
/* No ball goes further than this many radii outside the rectangle. */
enum { OUTLINE_MARGIN = 6 };

/* The pockets are those of a regulation table, scaled for balls of `radius`. */
Outline outline_make(double width, double height, bool pockets, double radius);

/* Says whether a ball can stand at `centre`: on the cloth, outside the pockets, and overlapping no
 * cushion by more than `tolerance`. */
bool outline_holds(const Outline *outline, Vec2 centre, double radius, double tolerance);
