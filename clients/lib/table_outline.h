/* The cushions and pockets of a table with cloth, as a scene message gives them. */
#pragma once

#include "base/json.h"

enum { TABLE_MAX_POCKETS = 16, TABLE_MAX_NOSES = 3 * TABLE_MAX_POCKETS };

/* The edge of a cushion, with the cloth on its left. */
typedef struct {
    double x0, y0, x1, y1;
} Nose;

typedef struct {
    double x, y, radius;
} Hole;

/* `TableOutline outline = {0}` is none: the table is a plain box. */
typedef struct {
    Nose noses[TABLE_MAX_NOSES]; /* Anticlockwise. With holes, in threes: jaw, rail, jaw. */
    Hole holes[TABLE_MAX_POCKETS];
    int nose_count, hole_count;
    double jaw_depth, reach; /* How far outside the rectangle the noses go, and the holes. */
} TableOutline;

/* Gives none unless all of `json` is sound, and lies near a table of that size. */
TableOutline table_outline_read(const cJSON *json, double width, double height);
