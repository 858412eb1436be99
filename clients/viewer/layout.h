/* Where everything goes in a window of a given size. */
#pragma once

#include "viewer/shape.h"

/* In the order that they appear. */
typedef enum {
    CONTROL_NONE = -1,
    CONTROL_RUN,
    CONTROL_STEP,
    CONTROL_RESET,
    CONTROL_SHUFFLE,
    CONTROL_N,
    CONTROL_DT,
    CONTROL_SCENE,
    CONTROL_ARROWS,
    CONTROL_HELP,
    CONTROL_COUNT,
} Control;

/* A smaller window is laid out at this size, and drawn smaller. */
enum { LAYOUT_MIN_WIDTH = 380, LAYOUT_MIN_HEIGHT = 360 };

typedef struct {
    Box window;
    Box heading, figures; /* Above the table: side by side, or stacked in a narrow window. */
    Box stage;            /* Room for the table. */
    Box controls[CONTROL_COUNT];
} Layout;

Layout layout_make(float width, float height);
Control layout_control_at(const Layout *layout, Point point);
/* A row of the scene picker's list, which opens upwards. */
Box layout_menu_row(const Layout *layout, int row, int rows);

typedef struct {
    Box cloth;    /* The playing surface. */
    float rail;   /* The width of the frame around it. */
    double scale; /* Points per unit of the scene. */
} TablePlace;

/* The largest table of that proportion that fits `stage` with its rails. */
TablePlace layout_table(Box stage, double width, double height);
/* Where a position of the scene, whose y points up, is shown. */
Point layout_project(const TablePlace *place, double x, double y);
