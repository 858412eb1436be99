/* The inside of a world, for world.c and world_store.c alone. */
#pragma once

#include "physics/schedule.h"
#include "physics/time_origin.h"
#include "physics/world.h"

struct World {
    Box box;
    Disk *disks;
    void *disks_block;
    uint32_t count;
    Cloth *cloth; /* NULL under the law of disks. */
    Origin origin;
    WorldStats stats;
    uint64_t burst;      /* Cramped hits in a row, since we last looked for a wedge. */
    uint32_t stuck_ball; /* Or NOTHING. */

    /* How far the run has come. These affect no trajectory. */
    double passed;   /* The later of the last goal reached and the origin's last move. */
    double last_hit; /* From the origin; negative if there has been none since it moved. */

    Schedule *schedule; /* Derived. */

    void (*observe)(void *user, const WorldImpact *impact);
    void *observer;
    MotionLog *log;
};

/* With its box and its balls, but no origin or schedule. */
World *world_allocate(const WorldDef *def);
