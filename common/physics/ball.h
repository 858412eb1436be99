/* Balls as the world takes them in and gives them out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double x, y, vx, vy, radius, mass;
} BallDef;

/* Where a ball is at one moment. */
typedef struct {
    double x, y, vx, vy;
} BallSample;

/* What a ball on cloth has besides. Spin is in radians per unit of time. */
typedef struct {
    double wx, wy, wz;
    bool pocketed;
} Spin;

typedef struct {
    Spin spin;
    double ax, ay;
    /* Of a ball that has dropped in this run: when, where, and as which of the run's drops,
     * counting from 1. `drop` is 0 for any other. */
    double dropped_at;
    uint32_t pocket, drop;
} SpinSample;

typedef struct {
    double slide_friction, roll_friction, wall_friction;
    double ball_friction; /* Below 0, it depends on the speed of the slip. */
    double spin_decay;
    bool pockets;
    double radius; /* Of the balls that the pockets are made for. */
} ClothDef;
