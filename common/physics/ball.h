/* Balls as the world takes them in and gives them out. */
#pragma once

typedef struct {
    double x, y, vx, vy, radius, mass;
} BallDef;

/* Where a ball is at one moment. */
typedef struct {
    double x, y, vx, vy;
} BallSample;
