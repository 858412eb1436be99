/* Zoom and pan. `Camera camera = {0}` shows the whole table. */
#pragma once

#include "viewer/layout.h"

typedef struct {
    float doublings; /* Of the table's size. */
    Point aim;       /* What is at the stage's centre, from the table's, in sizes of the table. */
} Camera;

/* Each takes `whole`, the place of the table when all of it is shown. */
TablePlace camera_place(Camera camera, TablePlace whole);
/* Keeps what is under `pivot` there, as far as the limits allow. */
void camera_zoom(Camera *camera, TablePlace whole, Point pivot, float doublings);
/* Moves the table, but never further in than where its edge is when it is shown whole. */
void camera_pan(Camera *camera, TablePlace whole, Point by);
