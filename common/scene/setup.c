#include "scene/setup.h"

#include <math.h>

#include "physics/placement.h"
#include "scene/cloth_setup.h"
#include "scene/ranges.h"

#define GREATEST_COVER 0.4
/* Below this share of the table, a radius is lost in the rounding of positions. */
#define MIN_RELATIVE_RADIUS 1e-9
#define GREATEST_THERMAL_SPEED 1e11
enum { GREATEST_WHOLE_SPEED = 10 };

ListedBall setup_ball(const Setup *setup, uint32_t id) {
    const Scene *scene = &setup->scene;
    ListedBall ball =
        id < setup->listed ? scene->balls->balls[id] : (ListedBall){.color = NO_COLOR};
    if (ball.def.radius == 0) ball.def.radius = scene_number(scene, KEY_RADIUS);
    if (ball.def.mass == 0) ball.def.mass = scene_number(scene, KEY_MASS);
    if (id >= setup->listed && id - setup->listed < (setup->count - setup->listed) / 2)
        ball.color = (Color)scene_number(scene, KEY_LEFT_COLOR);
    if (ball.color == NO_COLOR) ball.color = (Color)scene_number(scene, KEY_COLOR);
    if (ball.color != NO_COLOR) return ball;
    ball.color = setup->on_cloth ? color_for_pool_ball(id, &ball.striped) : color_for_ball(id);
    return ball;
}

static void size_table(Setup *setup) {
    const Scene *scene = &setup->scene;
    double area = 0;
    setup->min_radius = setup->count > 0 ? INFINITY : scene_number(scene, KEY_RADIUS);
    for (uint32_t id = 0; id <= setup->listed && id < setup->count; id++) {
        double radius = setup_ball(setup, id).def.radius;
        area += M_PI * radius * radius * (id < setup->listed ? 1 : setup->count - setup->listed);
        setup->min_radius = fmin(setup->min_radius, radius);
    }
    setup->width = scene_number(scene, KEY_WIDTH);
    setup->height = scene_number(scene, KEY_HEIGHT);
    if (scene_has(scene, KEY_WIDTH) || scene_has(scene, KEY_HEIGHT)) return;

    /* In whole hundredths, so that the sides stay round numbers. */
    double percent = ceil(100 * sqrt(area / (GREATEST_COVER * setup->width * setup->height)));
    if (percent <= 100) return;
    setup->width = setup->width * percent / 100;
    setup->height = setup->height * percent / 100;
}

static bool check_proportions(const Setup *setup, Error *error) {
    const Scene *scene = &setup->scene;
    double side = fmax(setup->width, setup->height);
    if (!range_check((Range)RANGE_LENGTH, side, "width", error)) {
        return error_prefix(error, "the balls need too large a table: ");
    }
    if (setup->count > 0 && setup->min_radius < MIN_RELATIVE_RADIUS * side) {
        return error_invalid(error, "radius",
                             "radius must be at least %g on a table %g long, got %g",
                             MIN_RELATIVE_RADIUS * side, side, setup->min_radius);
    }
    double hottest =
        GREATEST_THERMAL_SPEED * GREATEST_THERMAL_SPEED * scene_number(scene, KEY_MASS);
    if (scene_number(scene, KEY_TEMPERATURE) <= hottest) return true;
    return error_invalid(error, "temperature",
                         "temperature must be at most %g at this mass, got %g", hottest,
                         scene_number(scene, KEY_TEMPERATURE));
}

Setup *setup_create(const Scene *scene, uint32_t seed, uint32_t max_balls, Error *error) {
    double count = scene_number(scene, KEY_N);
    if (!range_check((Range){.most = max_balls, .whole = true}, count, "n", error)) {
        if (count > max_balls && isfinite(count)) error->code = ERROR_TOO_LARGE;
        return NULL;
    }
    Setup *setup = NEW(Setup);
    atomic_init(&setup->references, 1);
    setup->scene = scene_copy(scene);
    setup->scene.nulled = 0;
    setup->count = (uint32_t)count;
    setup->listed = scene->balls ? (uint32_t)fmin(scene->balls->count, count) : 0;
    double given_seed = scene_number(scene, KEY_SEED);
    setup->seed = given_seed == SEED_RANDOM ? seed : (uint32_t)given_seed;
    size_table(setup);
    if (check_proportions(setup, error) && cloth_setup_prepare(setup, error)) return setup;
    setup_release(setup);
    return NULL;
}

Setup *setup_retain(Setup *setup) {
    atomic_fetch_add(&setup->references, 1);
    return setup;
}

void setup_release(Setup *setup) {
    if (!setup || atomic_fetch_sub(&setup->references, 1) > 1) return;
    scene_clear(&setup->scene);
    free(setup);
}

static double draw_velocity(const Scene *scene, Random *random) {
    if (!scene_has(scene, KEY_TEMPERATURE)) {
        return (double)random_below(random, 2 * GREATEST_WHOLE_SPEED + 1) - GREATEST_WHOLE_SPEED;
    }
    double variance = scene_number(scene, KEY_TEMPERATURE) / scene_number(scene, KEY_MASS);
    return random_gaussian(random) * sqrt(variance);
}

/* A CSV cannot say how large its table is, so its user may not know that a default is at work. */
static bool advise_on_size(const Setup *setup, const BallDef *balls, Error *error) {
    if (scene_has(&setup->scene, KEY_WIDTH) && scene_has(&setup->scene, KEY_HEIGHT)) return false;
    double right = 0, top = 0;
    for (uint32_t id = 0; id < setup->listed; id++) {
        right = fmax(right, balls[id].x + balls[id].radius);
        top = fmax(top, balls[id].y + balls[id].radius);
    }
    if (right <= setup->width && top <= setup->height) return false;
    return error_append(error,
                        "; that size is a default, so give the table's own, as in "
                        "--set width=%.0f --set height=%.0f",
                        ceil(fmax(right, setup->width)), ceil(fmax(top, setup->height)));
}

static bool check_listed(const Setup *setup, const BallDef *balls, Error *error) {
    if (setup->on_cloth) return cloth_setup_check(setup, balls, error);
    return placement_check(setup->width, setup->height, balls, setup->listed, error) ||
           advise_on_size(setup, balls, error);
}

bool setup_check_listed(const Setup *setup, Error *error) {
    BallDef *balls = memory_resize(NULL, setup->listed, sizeof *balls);
    for (uint32_t id = 0; id < setup->listed; id++) balls[id] = setup_ball(setup, id).def;
    bool ok = check_listed(setup, balls, error);
    free(balls);
    return ok;
}

static int compare_places(const void *first, const void *second) {
    const BallDef *a = first, *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* To anywhere in a square whose corners are `jitter` away. */
static void jitter_listed(const Setup *setup, BallDef *balls, Random *random) {
    double side = scene_number(&setup->scene, KEY_JITTER) * M_SQRT2;
    for (uint32_t id = 0; side > 0 && id < setup->listed; id++) {
        balls[id].x += (random_uniform(random) - 0.5) * side;
        balls[id].y += (random_uniform(random) - 0.5) * side;
    }
}

static bool place_balls(const Setup *setup, BallDef *balls, Error *error) {
    Random random = random_seeded(setup->seed);
    for (uint32_t id = setup->listed; id < setup->count; id++) {
        balls[id].vx = draw_velocity(&setup->scene, &random);
        balls[id].vy = draw_velocity(&setup->scene, &random);
    }
    jitter_listed(setup, balls, &random);
    if (!check_listed(setup, balls, error)) return false;
    if (setup->listed == setup->count) return true;
    bool placed = setup->on_cloth ? cloth_setup_fill(setup, balls, &random, error)
                                  : placement_fill(setup->width, setup->height, balls,
                                                   setup->listed, setup->count, &random, error);
    if (!placed) return false;
    /* Numbered from left to right, a ball's colour follows from its id alone. */
    if (scene_has(&setup->scene, KEY_LEFT_COLOR))
        qsort(balls + setup->listed, setup->count - setup->listed, sizeof *balls, compare_places);
    return true;
}

WorldDef setup_world_def(const Setup *setup, BallDef **balls) {
    *balls = memory_resize(NULL, setup->count, sizeof **balls);
    for (uint32_t id = 0; id < setup->count; id++) (*balls)[id] = setup_ball(setup, id).def;
    return (WorldDef){
        .width = setup->width,
        .height = setup->height,
        .restitution = scene_number(&setup->scene, KEY_RESTITUTION),
        .wall_restitution = scene_number(&setup->scene, KEY_WALL_RESTITUTION),
        .balls = *balls,
        .count = setup->count,
        .cloth = setup->on_cloth ? &setup->cloth : NULL,
    };
}

World *setup_create_world(const Setup *setup, Error *error) {
    BallDef *balls;
    WorldDef def = setup_world_def(setup, &balls);
    Spin *spins = setup->on_cloth ? memory_zeroed(setup->count, sizeof *spins) : NULL;
    for (uint32_t id = 0; spins && id < setup->listed; id++) spins[id] = setup_ball(setup, id).spin;
    def.spins = spins;
    World *world = place_balls(setup, balls, error) ? world_create(&def) : NULL;
    free(balls);
    free(spins);
    return world;
}
