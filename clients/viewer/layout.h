/* Where everything goes in a window of a given size. */
#pragma once

#include "viewer/extent.h"
#include "viewer/shape.h"

/* In the order that they appear. */
typedef enum {
    CONTROL_NONE = -1,
    CONTROL_TABLE, /* In the header; the rest are at the bottom. */
    CONTROL_RUN,
    CONTROL_STEP,
    CONTROL_RESET,
    CONTROL_SHUFFLE,
    CONTROL_N,
    CONTROL_DT,
    CONTROL_SCENE,
    CONTROL_WATCHING, /* A mark that stands in for those that command the table. */
    CONTROL_ARROWS,
    CONTROL_HELP,
    CONTROL_COUNT,
} Control;

/* A smaller window is laid out at this size, and drawn smaller. */
enum { LAYOUT_MIN_WIDTH = 380, LAYOUT_MIN_HEIGHT = 360 };
enum { LAYOUT_FIGURES = 4 };

typedef struct {
    Box window;
    Box heading, figures;        /* Above the table: side by side, or stacked in a narrow window. */
    int figure_count;            /* The last is left out of a narrow window. */
    Box stage;                   /* Room for the table. */
    Box controls[CONTROL_COUNT]; /* One that is not shown has no width. */
} Layout;

typedef struct {
    bool watching; /* Leaves out the controls that command the table. */
    bool tables;   /* There is another table to go to. */
    bool replay;   /* Leaves out the controls that would change a recording. */
} Offer;

bool layout_offers(Offer offer, Control control);
Layout layout_make(float width, float height, Offer offer);
Control layout_control_at(const Layout *layout, Point point);
/* How many rows of a picker's list there is room for, out of `count`. */
int layout_menu_rows(const Layout *layout, Control picker, int count);
/* One of those rows. The list opens towards the middle of the window. */
Box layout_menu_row(const Layout *layout, Control picker, int row, int rows);

typedef struct {
    Box cloth;    /* The playing surface. */
    float rail;   /* The width of the frame around it. */
    double scale; /* Points per unit of the scene. */
} TablePlace;

/* The largest table of that proportion that fits `stage` with its rails and tray. */
TablePlace layout_table(Box stage, Extent extent);
/* The same, with rails of a given width unless `extent` has its own. */
TablePlace layout_fit(Box stage, float rail, Extent extent);
/* Where a position of the scene, whose y points up, is shown. */
Point layout_project(const TablePlace *place, double x, double y);
