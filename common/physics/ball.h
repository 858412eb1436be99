/* Balls as the world takes them in and gives them out. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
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

/* Changes of motion, for those who want the balls' whole paths and not only samples of them. */
/* From `t` until its next change, the ball is at start + velocity * s + acceleration * s^2 / 2,
 * s being the time since `t`. */
typedef struct {
    double t;
    BallSample start;
    double ax, ay;
    uint32_t id;
    bool pocketed;
} Motion;

/* In order of time. Its owner supplies the room; what does not fit is only counted. */
typedef struct {
    Motion *motions;
    size_t count, capacity;
} MotionLog;

static inline bool motion_log_is_whole(const MotionLog *log) { return log->count <= log->capacity; }

/* A ball as its last hit left it. One cache line. */
typedef struct {
    double x, y, vx, vy;
    double t; /* Of that hit, from the time origin: negative once the origin has moved past it. */
    double radius, mass;
    uint32_t generation; /* Wraps round. It tells whether a prediction still stands. */
    uint32_t
        rapid_hits : 4; /* Hits in a row that came almost at once, up to the safeguard's need. */
    uint32_t zero_gap_hits : 28; /* Hits in a row with no more than rounding between them. */
} Disk;

typedef struct {
    double width, height;
    double restitution, wall_restitution;
} Box;

static inline BallSample disk_sample(const Disk *disk, double t) {
    double elapsed = t - disk->t;
    return (BallSample){disk->x + disk->vx * elapsed, disk->y + disk->vy * elapsed, disk->vx,
                        disk->vy};
}

/* An upper bound, within a factor of sqrt 2. */
static inline double disk_speed(const Disk *disk) { return fabs(disk->vx) + fabs(disk->vy); }
