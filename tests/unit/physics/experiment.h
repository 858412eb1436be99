/* Small experiments that are written out by hand, for the tests of version 2 of the disks' law. */
#pragma once

#include "support/check.h"

#include "laws/laws.h"
#include "trial.h"

static inline Trial experiment_box(double width, double height, double gravity) {
    Trial trial = trial_box(width, height, 1);
    trial.def.law = &DISKS_LAW_2;
    trial.def.experiment.gravity = gravity;
    return trial;
}

static inline void experiment_add_segment(Trial *trial, double x0, double y0, double x1,
                                          double y1) {
    trial_add_obstacle(trial, (Obstacle){OBSTACLE_SEGMENT, .from = {x0, y0}, .to = {x1, y1}});
}

static inline void experiment_add_peg(Trial *trial, double x, double y, double radius) {
    trial_add_obstacle(trial, (Obstacle){OBSTACLE_PEG, .center = {x, y}, .radius = radius});
}

static inline void experiment_add_arc(Trial *trial, double x, double y, double radius, double first,
                                      double last) {
    trial_add_obstacle(trial, (Obstacle){OBSTACLE_ARC, .center = {x, y}, .radius = radius,
                                         .angles = {first, last}});
}

/* Runs to `t` and takes samples. It fails, instead of hanging, if that needs over `max_hits`. */
static inline WorldStats experiment_run(Trial *trial, double t, uint64_t max_hits) {
    if (!trial->world) trial_start(trial);
    WorldGoal goal = {t, max_hits + 1, 100 * max_hits + 100000};
    assert_int_equal(world_advance(trial->world, goal), WORLD_REACHED);
    WorldStats stats = world_stats(trial->world);
    assert_in_range(world_hits(stats), 0, max_hits);
    world_sample(trial->world, t, trial->samples);
    return stats;
}

/* The kinetic plus potential energy of the last samples. */
static inline double experiment_energy(const Trial *trial) {
    double potential = 0;
    for (uint32_t id = 0; id < trial->def.count; id++)
        potential += trial->balls[id].mass * trial->def.experiment.gravity * trial->samples[id].y;
    return trial_energy(trial) + potential;
}

/* A box with a floor, thermal walls or not, obstacles of each kind and 60 balls of two sizes. The
 * balls start on a lattice above the obstacles. */
static inline Trial experiment_with_everything(bool has_thermal_walls) {
    Trial trial = experiment_box(12, 12, 0.3);
    trial.def.box.restitution = 0.9;
    trial.def.box.wall_restitution = 0.8;
    trial.def.experiment.has_thermal_walls = has_thermal_walls;
    trial.def.experiment.wall_temperature = has_thermal_walls ? 2 : 0;
    trial.def.experiment.seed = 5;
    experiment_add_segment(&trial, 0, 5, 3, 3.5);
    experiment_add_arc(&trial, 5.5, 3.5, 1.7, 170, 20);
    experiment_add_peg(&trial, 0.3, 1.5, 0.6);
    for (int row = 0; row < 5; row++) {
        for (int column = 0; column < 12; column++) {
            BallDef ball = {column + 0.5, row + 7, 0, 0, column % 3 ? 0.1 : 0.3, 1 + row % 2};
            ball.vx = random_gaussian(&trial.random);
            ball.vy = random_gaussian(&trial.random);
            trial_add(&trial, ball);
        }
    }
    return trial;
}
