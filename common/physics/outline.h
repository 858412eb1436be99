/* The cushions and pockets of a table with cloth. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double x, y;
} Spot;

/* A straight piece of cushion, with the cloth on its left. */
typedef struct {
    Spot from, to;
    Spot normal; /* A unit vector towards the cloth. */
    double length;
    const char *side; /* "left", "right", "bottom" or "top". */
} Cushion;

/* A ball drops when its centre comes within `radius` of `centre`. */
typedef struct {
    Spot centre;
    double radius;
} Pocket;

enum { MOST_POCKETS = 6, MOST_CUSHIONS = 3 * MOST_POCKETS };

/* The cushions go round anticlockwise. With pockets they come in threes, a rail between two jaws,
 * and pocket k lies between the threes k - 1 and k. */
typedef struct {
    Cushion cushions[MOST_CUSHIONS];
    Pocket pockets[MOST_POCKETS];
    uint32_t cushion_count, pocket_count;
} Outline;

/* In ball radii, the least table that has room for pockets. */
enum { OUTLINE_LEAST_WIDTH = 14, OUTLINE_LEAST_HEIGHT = 8 };
/* No ball goes further than this many radii outside the rectangle. */
enum { OUTLINE_MARGIN = 6 };

/* Pockets are a regulation table's, in proportion to balls of `radius`. */
Outline outline_make(double width, double height, bool pockets, double radius);

/* Whether a ball can stand there: on the cloth, clear of the cushions but for `tolerance`. */
bool outline_holds(const Outline *outline, Spot centre, double radius, double tolerance);
