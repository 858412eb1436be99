/* For each cell of a grid, the parts of obstacles that a ball in that cell could touch. */
#pragma once

#include "laws/obstacle_parts.h"

/* A range of a PartIndex's `parts`. */
typedef struct {
    uint32_t first, count;
} PartList;

/* A circle that holds a part. */
typedef struct {
    double x, y, radius;
} BoundingCircle;

typedef struct {
    PartList *lists; /* One for each cell, by its number. */
    /* Indices of parts, which rise within each list. Four zeros follow the last list, so that any
     * list can be read four indices at a time. */
    uint32_t *parts;
    BoundingCircle *circles; /* One for each part. */
} PartIndex;

/* Allows for a centre being as much as `slack` outside its cell. */
PartIndex *part_index_create(const Parts *parts, const Grid *grid, double slack);
void part_index_destroy(PartIndex *index);
