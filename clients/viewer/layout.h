/* Where everything goes in a window of a given size. */
#pragma once

#include "lib/message.h"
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
enum { LAYOUT_STATS = 4 };

typedef struct {
    Box window;
    Box heading, stats;          /* Above the table: side by side, or stacked in a narrow window. */
    int stat_count;              /* The last is left out of a narrow window. */
    Box viewport;                /* Room for the table. */
    Box controls[CONTROL_COUNT]; /* One that is not shown has no width. */
} Layout;

typedef struct {
    bool watching; /* Leaves out the controls that command the table. */
    bool tables;   /* There is another table to go to. */
    bool replay;   /* Leaves out the controls that would change a recording. */
} ControlSet;

bool control_set_has(ControlSet set, Control control);
Layout layout_make(float width, float height, ControlSet set);
Control layout_control_at(const Layout *layout, Point point);
/* How many rows of a picker's list there is room for, out of `count`. */
int layout_menu_rows(const Layout *layout, Control picker, int count);
/* One of those rows. The list opens towards the middle of the window. */
Box layout_menu_row(const Layout *layout, Control picker, int row, int rows);

/* The room that a table takes, in the scene's units. The page's proportions are the same. */
/* Below a table with pockets. Once pocketed, ball i lies at (left + i * pitch, y). */
typedef struct {
    double left, y, pitch;
    double radius; /* Of the largest ball. */
    double height; /* What it adds to the height. */
} Tray;

typedef struct {
    double width, height; /* Of the playing surface. */
    double rail;          /* Wide enough to hold the pockets. With none, it and `tray` are zero. */
    Tray tray;
} TableBounds;

/* With no scene, that of an empty table to show meanwhile. */
TableBounds table_bounds(const SceneMessage *scene);

typedef struct {
    Box cloth;    /* The playing surface. */
    float rail;   /* The width of the frame around it. */
    double scale; /* Points per unit of the scene. */
} TableTransform;

/* The largest table of that proportion that fits `stage` with its rails and tray. */
TableTransform layout_table(Box viewport, TableBounds bounds);
/* The same, with rails of a given width unless `extent` has its own. */
TableTransform layout_fit(Box viewport, float rail, TableBounds bounds);
/* Where a position of the scene, whose y points up, is shown. */
Point layout_project(const TableTransform *transform, double x, double y);

/* Screens in a grid that show one large picture between them. */
typedef struct {
    int columns, rows; /* 0 for an ordinary window. */
    int tile;          /* This screen, from 1, in reading order. */
    double bezel;      /* The gap between two screens, in widths of a screen. */
} Wall;

/* The whole picture, as placed from the corner of this tile, whose size is `screen`. */
Box wall_bounds(Wall wall, Point screen);
/* The table in that picture. The page places it likewise, so that the two can share a wall. */
TableTransform wall_table(Box picture, TableBounds bounds);

/* Zoom and pan. `Camera camera = {0}` shows the whole table. */
typedef struct {
    float zoom_log2; /* Of the table's size. */
    Point offset;    /* What is at the stage's centre, from the table's, in sizes of the table. */
} Camera;

/* Each takes `whole`, the place of the table when all of it is shown. */
TableTransform camera_transform(Camera camera, TableTransform whole);
/* Keeps what is under `pivot` there, as far as the limits allow. */
void camera_zoom(Camera *camera, TableTransform whole, Point pivot, float zoom_log2);
/* Moves the table, but never further in than where its edge is when it is shown whole. */
void camera_pan(Camera *camera, TableTransform whole, Point by);
