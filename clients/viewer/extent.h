/* The room that a table takes, in the scene's units. The page's proportions are the same. */
#pragma once

#include "lib/message.h"

/* Below a table with pockets. Once pocketed, ball i lies at (left + i * pitch, y). */
typedef struct {
    double left, y, pitch;
    double radius; /* Of the largest ball. */
    double room;   /* What it adds to the height. */
} Tray;

typedef struct {
    double width, height; /* Of the playing surface. */
    double rail;          /* Wide enough to hold the pockets. With none, it and `tray` are zero. */
    Tray tray;
} Extent;

/* With no scene, that of an empty table to show meanwhile. */
Extent extent_of(const SceneMessage *scene);
