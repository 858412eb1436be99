#include "trial.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "laws/laws.h"
#include "physics/placement.h"

Trial trial_box(double width, double height, uint64_t seed) {
    return (Trial){.def = {&DISKS_LAW_1, .box = {width, height, 1, 1}},
                   .random = random_seeded(seed)};
}

void trial_free(Trial *trial) {
    world_destroy(trial->world);
    free(trial->balls);
    free(trial->obstacles);
    free(trial->samples);
}

static BallDef *grow(Trial *trial, uint32_t more) {
    trial->def.count += more;
    trial->def.balls = trial->balls =
        memory_resize(trial->balls, trial->def.count, sizeof(BallDef));
    return &trial->balls[trial->def.count - more];
}

void trial_add(Trial *trial, BallDef ball) { *grow(trial, 1) = ball; }

void trial_add_obstacle(Trial *trial, Obstacle obstacle) {
    ExperimentDef *experiment = &trial->def.experiment;
    experiment->obstacles = trial->obstacles =
        memory_resize(trial->obstacles, experiment->obstacle_count + 1, sizeof(Obstacle));
    trial->obstacles[experiment->obstacle_count++] = obstacle;
}

void trial_scatter(Trial *trial, uint32_t count, double radius, double mass, double speed) {
    BallDef *balls = grow(trial, count);
    for (uint32_t i = 0; i < count; i++) {
        balls[i] = (BallDef){.radius = radius, .mass = mass};
        balls[i].vx = speed * random_gaussian(&trial->random);
        balls[i].vy = speed * random_gaussian(&trial->random);
    }
    const WorldDef *def = &trial->def;
    Error error;
    if (!placement_fill(def->box.width, def->box.height, trial->balls, def->count - count,
                        def->count, &trial->random, &error)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
}

Trial trial_gas(uint32_t count, double cover, uint64_t seed) {
    double side = sqrt(count * M_PI / 4 / cover);
    Trial trial = trial_box(side, side, seed);
    trial_scatter(&trial, count, 0.5, 1, 1);
    double energy = 0;
    for (uint32_t id = 0; id < count; id++) {
        const BallDef *ball = &trial.balls[id];
        energy += (ball->vx * ball->vx + ball->vy * ball->vy) / 2;
    }
    for (uint32_t id = 0; id < count; id++) {
        trial.balls[id].vx *= sqrt(count / energy);
        trial.balls[id].vy *= sqrt(count / energy);
    }
    return trial;
}

/* Touching balls in a corner, with whole-number velocities so that hits tie and paths graze. */
static void add_block(Trial *trial, int columns, int rows, double radius) {
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            BallDef ball = {radius * (2 * column + 1), radius * (2 * row + 1), 0, 0, radius, 1};
            ball.vx = random_below(&trial->random, 3) - 1.0;
            ball.vy = random_below(&trial->random, 3) - 1.0;
            trial_add(trial, ball);
        }
    }
}

static void add_varied_balls(Trial *trial, uint64_t kind) {
    uint32_t some = 2 + random_below(&trial->random, 20);
    switch (kind) {
    case 0: trial_scatter(trial, some + 8, 0.1, 1, 1); break;
    case 1:
        trial_scatter(trial, 1, 0.4, 20, 0.5);
        trial_scatter(trial, 4, 0.07, 0.3, 1);
        trial_scatter(trial, 2 * some, 0.01, 0.1, 1);
        break;
    case 2: add_block(trial, 5, 4, 0.05); break;
    case 3: add_block(trial, 4, 3, 0.125); break;
    case 4:
        trial->def.box.width = 6;
        trial->def.box.height = 0.13;
        trial_scatter(trial, some, 0.05, 1, 1);
        break;
    default:
        /* Fast enough to move the time origin several times. */
        trial_add(trial, (BallDef){1.5, 0.7, 30, 17, 0.002, 1e-6});
        trial_scatter(trial, some, 0.08, 1, 0.02);
    }
}

Trial trial_varied(uint64_t seed) {
    static const double restitutions[] = {1, 1, 0.9, 0.5, 0};
    Trial trial = trial_box(2, 1, seed);
    trial.def.box.restitution = restitutions[random_below(&trial.random, COUNT_OF(restitutions))];
    trial.def.box.wall_restitution =
        restitutions[random_below(&trial.random, COUNT_OF(restitutions))];
    add_varied_balls(&trial, seed % 6);
    return trial;
}

void trial_start(Trial *trial) {
    world_destroy(trial->world);
    trial->world = world_create(&trial->def);
    trial->samples = memory_resize(trial->samples, trial->def.count, sizeof(BallSample));
}

WorldStatus trial_run(Trial *trial, double t) {
    if (!trial->world) trial_start(trial);
    WorldStatus status =
        world_advance(trial->world, (WorldGoal){t, WORLD_NO_LIMIT, WORLD_NO_LIMIT});
    world_sample(trial->world, status == WORLD_STUCK ? world_time(trial->world) : t,
                 trial->samples);
    return status;
}

uint64_t trial_hash(const Trial *trial) {
    return sample_hash(trial->samples, NULL, trial->def.count);
}

uint64_t trial_hits(const Trial *trial) {
    WorldStats stats = world_stats(trial->world);
    return stats.collisions + stats.wall_hits;
}

double trial_energy(const Trial *trial) {
    double energy = 0;
    for (uint32_t id = 0; id < trial->def.count; id++) {
        BallSample ball = trial->samples[id];
        energy += trial->balls[id].mass * (ball.vx * ball.vx + ball.vy * ball.vy) / 2;
    }
    return energy;
}

double trial_overlap(const Trial *trial) {
    double worst = 0;
    for (uint32_t a = 0; a < trial->def.count; a++) {
        BallSample p = trial->samples[a];
        if (!isfinite(p.x + p.y + p.vx + p.vy)) return INFINITY;
        double r = trial->balls[a].radius;
        double to_wall =
            fmin(fmin(p.x, trial->def.box.width - p.x), fmin(p.y, trial->def.box.height - p.y));
        worst = fmax(worst, 1 - to_wall / r);
        for (uint32_t b = 0; b < a; b++) {
            double dx = p.x - trial->samples[b].x, dy = p.y - trial->samples[b].y;
            double depth = r + trial->balls[b].radius - sqrt(dx * dx + dy * dy);
            if (depth > 0) worst = fmax(worst, depth / fmin(r, trial->balls[b].radius));
        }
    }
    return worst;
}
