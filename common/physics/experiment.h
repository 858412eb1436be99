/* What an experiment adds to a box of disks: obstacles, gravity, joined sides, thermal walls and a
 * piston. These are definitions only. The law that takes them gives them their meaning. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_OBSTACLES = 10000, OBSTACLE_NAME_SIZE = 64 };

typedef enum { OBSTACLE_SEGMENT, OBSTACLE_PEG, OBSTACLE_ARC } ObstacleKind;

/* A fixed obstacle, with the numbers that its scene gave. */
typedef struct {
    ObstacleKind kind;
    bool open;                     /* Balls pass through it. */
    double from[2], to[2];         /* The ends of a segment. */
    double center[2], radius;      /* The circle of a peg or an arc. */
    double angles[2];              /* An arc runs anticlockwise between these, in degrees. */
    char name[OBSTACLE_NAME_SIZE]; /* It may be empty. */
} Obstacle;

/* A stroke of the right wall. The wall is at the box's width at `start`, which is a time of the
 * run, and moves from there to `width`. */
typedef struct {
    double start, width;
    double speed; /* It is above 0 whichever way the wall moves, and 0 if there is no stroke. */
} Stroke;

/* A definition that is all zeros is a plain box. */
typedef struct {
    double gravity; /* The acceleration towards -y. */
    bool periodic_x, periodic_y;
    bool has_thermal_walls;
    double wall_temperature;
    uint32_t seed; /* Thermal walls draw from this, the ball's id and its count of draws. */
    const Obstacle *obstacles;
    uint32_t obstacle_count;
    Stroke stroke;
} ExperimentDef;

typedef enum { PISTON_STILL, PISTON_MOVING, PISTON_STALLED } PistonMode;

/* Where the right wall is at one moment. */
typedef struct {
    double width;
    PistonMode mode;
} PistonSample;
