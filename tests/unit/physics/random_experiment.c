#include "random_experiment.h"

#include <stdio.h>

#include "base/memory.h"
#include "geometry.h"
#include "laws/laws.h"

enum { PLACES_TRIED = 40 };

#define PICK(trial, ...)                                                                           \
    pick(trial, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static double pick(Trial *trial, const double *choices, uint32_t count) {
    return choices[random_below(&trial->random, count)];
}

static bool one_in(Trial *trial, uint32_t chances) {
    return random_below(&trial->random, chances) == 0;
}

/* A number in the range. If `step` is not 0, it is a whole number of steps from `low`. */
static double between(Trial *trial, double low, double high, double step) {
    double above = (high - low + step) * random_uniform(&trial->random);
    return low + (step > 0 ? fmin(step * floor(above / step), high - low) : above);
}

static void draw_conditions(Trial *trial) {
    ExperimentDef *experiment = &trial->def.experiment;
    trial->def.box.restitution = PICK(trial, 1, 1, 0.9, 0.5, 0);
    trial->def.box.wall_restitution = PICK(trial, 1, 1, 0.9, 0.5, 0);
    experiment->gravity = PICK(trial, 0, 0, 0, 0.01, 1, 9.81, 9.81);
    experiment->periodic_x = one_in(trial, 3);
    experiment->periodic_y = experiment->gravity == 0 && one_in(trial, 2);
    experiment->has_thermal_walls =
        !(experiment->periodic_x && experiment->periodic_y) && one_in(trial, 5);
    if (experiment->has_thermal_walls) experiment->wall_temperature = PICK(trial, 1, 4, 0.01);
    experiment->seed = random_below(&trial->random, 1000);
}

static void draw_stroke(Trial *trial) {
    if (trial->def.experiment.periodic_x || !one_in(trial, 3)) return;
    Stroke *stroke = &trial->def.experiment.stroke;
    double widest_ball = 0;
    for (uint32_t id = 0; id < trial->def.count; id++)
        widest_ball = fmax(widest_ball, 2 * trial->balls[id].radius);
    stroke->width =
        fmax(trial->def.box.width * PICK(trial, 0.1, 0.5, 0.75, 1.25, 3), 1.1 * widest_ball);
    stroke->speed = PICK(trial, 0.05, 0.5, 1, 4, 100);
}

/* `size` bounds the obstacle's extent, and `step` is as for between(). */
static void add_obstacle(Trial *trial, double size, double step) {
    const Box *box = &trial->def.box;
    Obstacle obstacle = {.kind = (ObstacleKind)random_below(&trial->random, 3)};
    obstacle.open = one_in(trial, 12);
    double x = between(trial, 0, box->width, step), y = between(trial, 0, box->height, step);
    if (obstacle.kind == OBSTACLE_SEGMENT) {
        obstacle.from[0] = x;
        obstacle.from[1] = y;
        obstacle.to[0] = between(trial, fmax(x - size, 0), fmin(x + size, box->width), step);
        obstacle.to[1] = between(trial, fmax(y - size, 0), fmin(y + size, box->height), step);
        if (obstacle.to[0] == x && obstacle.to[1] == y) return;
    } else {
        obstacle.center[0] = x;
        obstacle.center[1] = y;
        double largest = size / (obstacle.kind == OBSTACLE_PEG ? 4 : 2);
        obstacle.radius = between(trial, step > 0 ? step : 0.02 * largest, largest, step);
    }
    if (obstacle.kind == OBSTACLE_ARC) {
        double turn = step > 0 ? 45 : 0;
        obstacle.angles[0] = between(trial, -180, 315, turn);
        obstacle.angles[1] = obstacle.angles[0] + between(trial, step > 0 ? 45 : 1, 315, turn);
        if (obstacle.angles[1] > 360) obstacle.angles[1] -= 360;
        if (one_in(trial, 6)) {
            obstacle.angles[0] = 0;
            obstacle.angles[1] = 360;
        }
    }
    trial_add_obstacle(trial, obstacle);
}

static void add_obstacles(Trial *trial, uint32_t most, double size, double step) {
    for (uint32_t left = random_below(&trial->random, most + 1); left > 0; left--)
        add_obstacle(trial, size, step);
}

static void add_segment(Trial *trial, double x0, double y0, double x1, double y1) {
    trial_add_obstacle(trial, (Obstacle){OBSTACLE_SEGMENT, .from = {x0, y0}, .to = {x1, y1}});
}

static void add_arc(Trial *trial, double x, double radius, double from, double to) {
    trial_add_obstacle(trial, (Obstacle){OBSTACLE_ARC, .center = {x, 0.5}, .radius = radius,
                                         .angles = {from, to}});
}

/* The corners go once round the middle of the box at uneven distances, so some point inwards. */
static void add_polygon(Trial *trial) {
    enum { MAX_CORNERS = 6 };
    double x[MAX_CORNERS], y[MAX_CORNERS];
    uint32_t corners = 3 + random_below(&trial->random, MAX_CORNERS - 2);
    double first = between(trial, 0, 2 * M_PI, 0);
    for (uint32_t i = 0; i < corners; i++) {
        double angle = first + 2 * M_PI * (i + between(trial, 0, 0.4, 0)) / corners;
        double distance = between(trial, 0.15, 0.5, 0);
        x[i] = 0.5 + distance * cos(angle);
        y[i] = 0.5 + distance * sin(angle);
    }
    for (uint32_t i = 0; i < corners; i++)
        add_segment(trial, x[i], y[i], x[(i + 1) % corners], y[(i + 1) % corners]);
}

static void add_enclosure(Trial *trial) {
    double radius = between(trial, 0.1, 0.3, 0), joint = between(trial, 10, 350, 0);
    switch (random_below(&trial->random, 5)) {
    case 0: add_arc(trial, 0.5, 1.5 * radius, 0, 360); break;
    case 1:
        add_arc(trial, 0.5, 1.5 * radius, 0, joint);
        add_arc(trial, 0.5, 1.5 * radius, joint, 360);
        break;
    case 2:
        add_arc(trial, 0.3, radius, 90, 270);
        add_arc(trial, 0.7, radius, -90, 90);
        add_segment(trial, 0.3, 0.5 - radius, 0.7, 0.5 - radius);
        add_segment(trial, 0.3, 0.5 + radius, 0.7, 0.5 + radius);
        break;
    default: add_polygon(trial);
    }
}

bool random_experiment_encloses(const Trial *trial, BallSample at) {
    const Obstacle *parts = trial->obstacles;
    uint32_t count = trial->def.experiment.obstacle_count;
    if (parts[0].kind == OBSTACLE_ARC) {
        double x = fmin(fmax(at.x, parts[0].center[0]), parts[count > 1].center[0]);
        return hypot(at.x - x, at.y - 0.5) < parts[0].radius;
    }
    /* A ray to the right crosses an odd number of sides from a point inside. */
    bool inside = false;
    for (const Obstacle *side = parts; side < parts + count; side++) {
        if ((side->from[1] > at.y) == (side->to[1] > at.y)) continue;
        double share = (at.y - side->from[1]) / (side->to[1] - side->from[1]);
        inside ^= side->from[0] + share * (side->to[0] - side->from[0]) > at.x;
    }
    return inside;
}

static bool is_free(const Trial *trial, BallSample at, double radius) {
    const WorldDef *def = &trial->def;
    if (geometry_to_walls(def, def->box.width, at) < radius) return false;
    for (uint32_t i = 0; i < def->experiment.obstacle_count; i++) {
        const Obstacle *obstacle = &trial->obstacles[i];
        if (!obstacle->open && geometry_to_obstacle(def, obstacle, at) < radius) return false;
    }
    for (const BallDef *ball = def->balls; ball && ball < def->balls + def->count; ball++) {
        BallSample other = {.x = ball->x, .y = ball->y};
        if (geometry_between(def, at, other) < radius + ball->radius) return false;
    }
    return true;
}

/* Adds a ball at a free place, if it finds one. `step` is as for between(). */
static void add_ball(Trial *trial, double radius, double mass, double step) {
    const Box *box = &trial->def.box;
    for (int i = 0; i < PLACES_TRIED; i++) {
        BallSample at = {0};
        at.x = between(trial, 0, box->width - step, step);
        at.y = between(trial, 0, box->height - step, step);
        if (!is_free(trial, at, radius)) continue;
        double speed = PICK(trial, 1, 1, 1, 3, 0);
        at.vx = speed * between(trial, -1, 1, step > 0);
        at.vy = speed * between(trial, -1, 1, step > 0);
        trial_add(trial, (BallDef){at.x, at.y, at.vx, at.vy, radius, mass});
        return;
    }
}

static void add_unequal_balls(Trial *trial, uint32_t most, double smallest, double largest) {
    for (uint32_t left = 1 + random_below(&trial->random, most); left > 0; left--) {
        double radius = between(trial, smallest, largest, 0);
        add_ball(trial, radius, PICK(trial, 1, 1, 0.2, 3, 20), 0);
    }
}

static void add_group(Trial *trial, uint32_t most, double radius, double step) {
    double mass = PICK(trial, 1, 1, 0.25, 8);
    for (uint32_t left = 1 + random_below(&trial->random, most); left > 0; left--)
        add_ball(trial, radius, mass, step);
}

static void draw_layout(Trial *trial, Layout layout) {
    Box *box = &trial->def.box;
    switch (layout) {
    case LAYOUT_LOOSE:
        add_obstacles(trial, 6, 0.8, 0);
        add_unequal_balls(trial, 14, 0.015, 0.08);
        break;
    case LAYOUT_ENCLOSED:
        add_enclosure(trial);
        add_unequal_balls(trial, 14, 0.015, 0.06);
        break;
    case LAYOUT_ALIGNED:
        add_obstacles(trial, 6, 0.5, 0.0625);
        add_group(trial, 10, 0.0625, 0.0625);
        add_group(trial, 4, PICK(trial, 0.0625, 0.125), 0.0625);
        break;
    case LAYOUT_NARROW:
        *(one_in(trial, 2) ? &box->width : &box->height) = between(trial, 0.12, 0.4, 0);
        if (one_in(trial, 4)) box->width = box->height = fmin(box->width, box->height) + 0.1;
        add_obstacles(trial, 2, 0.15, 0);
        add_unequal_balls(trial, 8, 0.02, 0.05);
        break;
    case LAYOUT_CROWDED:
        box->width = 1.5;
        add_obstacles(trial, 2, 1, 0);
        add_obstacles(trial, 30, 0.15, 0);
        add_group(trial, 2, 0.12, 0);
        add_group(trial, 20, 0.025, 0);
        add_group(trial, 20, 0.008, 0);
        break;
    default:
        add_obstacles(trial, 4, 0.8, 0);
        add_unequal_balls(trial, 2, 0.001, 0.004);
        add_unequal_balls(trial, 2, 0.01, 0.1);
    }
}

static bool is_accepted(const WorldDef *def) {
    Error error;
    return def->count > 0 && (!def->law->check_def || def->law->check_def(def, &error)) &&
           def->law->check_balls(def, &error);
}

Trial random_experiment(uint64_t seed) {
    Random random = random_seeded(seed);
    for (;;) {
        Trial trial = trial_box(1, 1, random_bits(&random));
        trial.def.law = &DISKS_LAW_2;
        draw_conditions(&trial);
        draw_layout(&trial, layout_of(seed));
        draw_stroke(&trial);
        if (is_accepted(&trial.def)) return trial;
        trial_free(&trial);
    }
}

SeedRange random_experiment_seeds(uint64_t count) {
    const char *chosen = getenv("CAROM_SEED");
    if (!chosen) return (SeedRange){0, count};
    char *rest;
    uint64_t first = strtoull(chosen, &rest, 10);
    return (SeedRange){first, 1 + (*rest == '-' ? strtoull(rest + 1, NULL, 10) : first)};
}

static void print_obstacle(const Obstacle *obstacle) {
    if (obstacle->kind == OBSTACLE_SEGMENT) {
        printf("{\"from\":[%.17g,%.17g],\"to\":[%.17g,%.17g]", obstacle->from[0], obstacle->from[1],
               obstacle->to[0], obstacle->to[1]);
    } else {
        printf("{\"center\":[%.17g,%.17g],\"radius\":%.17g", obstacle->center[0],
               obstacle->center[1], obstacle->radius);
    }
    if (obstacle->kind == OBSTACLE_ARC)
        printf(",\"angles\":[%.17g,%.17g]", obstacle->angles[0], obstacle->angles[1]);
    printf("%s}", obstacle->open ? ",\"open\":true" : "");
}

void random_experiment_print(const Trial *trial) {
    const Box *box = &trial->def.box;
    const ExperimentDef *experiment = &trial->def.experiment;
    printf("{\"width\":%.17g,\"height\":%.17g,\"restitution\":%g,\"wall_restitution\":%g,"
           "\"gravity\":%g,\"seed\":%u",
           box->width, box->height, box->restitution, box->wall_restitution, experiment->gravity,
           experiment->seed);
    if (experiment->periodic_x || experiment->periodic_y) {
        printf(",\"periodic\":\"%s%s\"", experiment->periodic_x ? "x" : "",
               experiment->periodic_y ? "y" : "");
    }
    if (experiment->has_thermal_walls)
        printf(",\"wall_temperature\":%g", experiment->wall_temperature);
    printf(",\"obstacles\":[");
    for (uint32_t i = 0; i < experiment->obstacle_count; i++) {
        if (i > 0) putchar(',');
        print_obstacle(&trial->obstacles[i]);
    }
    printf("],\"balls\":[");
    for (uint32_t id = 0; id < trial->def.count; id++) {
        const BallDef *ball = &trial->balls[id];
        printf("%s{\"x\":%.17g,\"y\":%.17g,\"vx\":%.17g,\"vy\":%.17g,\"radius\":%.17g,\"mass\":%g}",
               id > 0 ? "," : "", ball->x, ball->y, ball->vx, ball->vy, ball->radius, ball->mass);
    }
    puts("]}");
    if (experiment->stroke.speed > 0) {
        printf("{\"cmd\":\"piston\",\"width\":%.17g,\"speed\":%g}\n", experiment->stroke.width,
               experiment->stroke.speed);
    }
}
