#include "physics/balls.h"

#include <assert.h>

#include "base/memory.h"
#include "physics/cache.h"

/* Weaker gravity is taken as none, since products of it would underflow. */
static const double MIN_GRAVITY = 1e-60;

static void add_experiment(Balls *balls, const ExperimentDef *experiment, double t) {
    balls->gravity = experiment->gravity < MIN_GRAVITY ? 0 : experiment->gravity;
    balls->piston = piston_make(balls->box.width, experiment->stroke, t);
    balls->box.width = max_d(balls->piston.from, balls->piston.to);
    balls->draws = memory_zeroed(balls->count, sizeof *balls->draws);
    for (uint32_t i = 0; i < experiment->obstacle_count; i++)
        balls->closed_obstacles += !experiment->obstacles[i].open;
}

Balls balls_create(const WorldDef *def, double t) {
    assert(def->law && def->count < FIRST_FIXTURE && def->box.width > 0 && def->box.height > 0);
    Balls balls = {.box = def->box,
                   .count = def->count,
                   .piston = piston_make(def->box.width, (Stroke){0}, t)};
    balls.disks = aligned_array(def->count, sizeof(Disk), &balls.disks_block);
    for (uint32_t id = 0; id < def->count; id++) balls.disks[id] = disk_from_def(&def->balls[id]);
    if (def->law->takes_experiment) add_experiment(&balls, &def->experiment, t);
    if (def->law->create) balls.law_state = def->law->create(def, balls.disks);
    return balls;
}

void balls_destroy(Balls *balls, const Law *law) {
    if (law->destroy) law->destroy(balls->law_state);
    free(balls->draws);
    free(balls->disks_block);
}

Origin balls_start_origin(const Balls *balls, double t) {
    Origin origin = origin_start(balls->disks, balls->count, &balls->box);
    origin.high = t;
    if (balls->count > 0)
        origin_allow_for_gain(&origin, sqrt(2 * balls->gravity * balls->box.height), balls->disks,
                              balls->count);
    return origin;
}

void balls_move_origin(Balls *balls, Origin *origin) {
    double shift = origin->due;
    origin_move(origin, balls->disks, balls->count);
    piston_follow_origin(&balls->piston, origin, shift);
}
