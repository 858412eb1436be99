/* The inside of a world. Only world.c, and tests that forge a checkpoint, include this. */
#pragma once

#include "physics/time_origin.h"
#include "physics/world.h"

struct World {
    const Law *law;
    Balls balls;
    void *disks_block; /* The allocation that holds balls.disks. */
    Origin origin;
    WorldStats stats;
    Drop *drops;         /* One for each ball if the law has spin, and otherwise NULL. */
    uint64_t burst;      /* Zero-gap hits in a row since the law was last asked about a jam. */
    uint32_t stuck_ball; /* NO_CONTACT unless the world is stuck. */

    /* These two say how far the run has come, and affect no trajectory. */
    double passed;   /* The later of the last goal reached and the origin's last move. */
    double last_hit; /* Counted from the origin. It is negative if none came since that moved. */

    Schedule *schedule;
    void (*observe)(void *user, const WorldEvent *event);
    void *observer;
    MotionLog *log;
};
