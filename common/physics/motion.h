/* Changes of motion, for those who want the balls' whole paths and not only samples of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "physics/ball.h"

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
