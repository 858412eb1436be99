/* Screens in a grid that show one large picture between them. */
#pragma once

#include "viewer/layout.h"

typedef struct {
    int columns, rows; /* 0 for an ordinary window. */
    int tile;          /* This screen, from 1, in reading order. */
    double bezel;      /* The gap between two screens, in widths of a screen. */
} Wall;

/* The whole picture, as placed from the corner of this tile, whose size is `screen`. */
Box wall_picture(Wall wall, Point screen);
/* The table in that picture. The page places it likewise, so that the two can share a wall. */
TablePlace wall_table(Box picture, Extent extent);
