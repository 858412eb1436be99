#include "scene/setup.h"

#include <assert.h>
#include <math.h>

#include "base/number.h"
#include "scene/ball_list.h"

/* Below this share of the table's longer side, a radius is lost in the rounding of positions. */
#define MIN_RELATIVE_RADIUS 1e-9
/* A higher thermal speed could draw a velocity beyond the range that a listed ball may have. */
#define MAX_THERMAL_SPEED 1e11

static const Group *group_of(const Setup *setup, uint32_t id) {
    uint32_t low = 0, high = setup->group_count - 1;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (setup->groups[middle].first <= id) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return &setup->groups[low];
}

/* The number of random balls with which the run began. */
static uint32_t first_random_count(const Setup *setup) {
    const Scene *scene = &setup->scene;
    uint32_t count = scene->edits.is_edited ? scene->edits.first_count : setup->count;
    uint32_t listed = scene->balls ? scene->balls->count : 0;
    return count > listed ? count - listed : 0;
}

ListedBall setup_ball(const Setup *setup, uint32_t id) {
    assert(id < setup->count);
    if (id >= setup->listed && setup->group_count > 0) {
        const Group *group = group_of(setup, id);
        return (ListedBall){{.radius = group->radius, .mass = group->mass}, .color = group->color};
    }
    const Scene *scene = &setup->scene;
    ListedBall ball =
        id < setup->listed ? scene->balls->balls[id] : (ListedBall){.color = NO_COLOR};
    if (ball.def.radius == 0) ball.def.radius = scene_number(scene, KEY_RADIUS);
    if (ball.def.mass == 0) ball.def.mass = scene_number(scene, KEY_MASS);
    if (id >= setup->listed && id - setup->listed < first_random_count(setup) / 2)
        ball.color = (Color)scene_number(scene, KEY_LEFT_COLOR);
    if (ball.color == NO_COLOR) ball.color = (Color)scene_number(scene, KEY_COLOR);
    if (ball.color != NO_COLOR) return ball;
    ball.color =
        setup->law->has_pool_colors ? color_for_pool_ball(id, &ball.striped) : color_for_ball(id);
    return ball;
}

/* The groups keep the ranges of ids with which the run began. If `n` has been edited since, they
 * are cut off there, or the last of them is extended. */
static void resolve_groups(Setup *setup) {
    const Scene *scene = &setup->scene;
    setup->group_count = group_list_count(scene->groups);
    if (setup->group_count == 0) return;
    setup->groups = memory_copy(scene->groups->items, setup->group_count * sizeof(Group));
    uint32_t shares[MAX_GROUPS], next = setup->listed;
    group_list_share(scene->groups, first_random_count(setup), shares);
    for (uint32_t i = 0; i < setup->group_count; i++) {
        Group *group = &setup->groups[i];
        uint32_t left = setup->count - next;
        group->first = next;
        group->count = i + 1 < setup->group_count && shares[i] < left ? shares[i] : left;
        next += group->count;
        if (group->radius == 0) group->radius = scene_number(scene, KEY_RADIUS);
        if (group->mass == 0) group->mass = scene_number(scene, KEY_MASS);
        if (group->temperature < 0) group->temperature = scene_number(scene, KEY_TEMPERATURE);
        if (group->color == NO_COLOR) group->color = (Color)scene_number(scene, KEY_COLOR);
        if (group->color == NO_COLOR) group->color = color_for_ball(i);
    }
}

uint32_t setup_count_alike(const Setup *setup, uint32_t id) {
    if (id < setup->listed) return 1;
    if (setup->group_count == 0) return setup->count - id;
    const Group *group = group_of(setup, id);
    return group->first + group->count - id;
}

static void size_table(Setup *setup) {
    const Scene *scene = &setup->scene;
    double area = 0;
    setup->min_radius = setup->count > 0 ? INFINITY : scene_number(scene, KEY_RADIUS);
    for (uint32_t id = 0; id < setup->count; id += setup_count_alike(setup, id)) {
        double radius = setup_ball(setup, id).def.radius;
        area += M_PI * radius * radius * setup_count_alike(setup, id);
        setup->min_radius = fmin(setup->min_radius, radius);
    }
    setup->box =
        (Box){scene_number(scene, KEY_WIDTH), scene_number(scene, KEY_HEIGHT),
              scene_number(scene, KEY_RESTITUTION), scene_number(scene, KEY_WALL_RESTITUTION)};
    if (scene->edits.is_edited) {
        setup->box.width = scene->edits.width;
        setup->box.height = scene->edits.height;
        setup->stroke = scene->edits.stroke;
    } else if (!scene_has(scene, KEY_WIDTH) && !scene_has(scene, KEY_HEIGHT)) {
        setup->law->grow_box(&setup->box, area);
    }
    setup->widest = fmax(fmax(setup->box.width, scene->edits.widest), setup->stroke.width);
}

static bool check_proportions(const Setup *setup, Error *error) {
    const Scene *scene = &setup->scene;
    double side = fmax(setup->widest, setup->box.height);
    if (!range_check((Range)RANGE_LENGTH, side, "width", error)) {
        return error_prefix(error, "the balls need too large a table: ");
    }
    if (setup->count > 0 && setup->min_radius < MIN_RELATIVE_RADIUS * side) {
        return error_invalid(error, "radius",
                             "radius must be at least %g on a table %g long, got %g",
                             MIN_RELATIVE_RADIUS * side, side, setup->min_radius);
    }
    double hottest = MAX_THERMAL_SPEED * MAX_THERMAL_SPEED * scene_number(scene, KEY_MASS);
    if (scene_number(scene, KEY_TEMPERATURE) <= hottest) return true;
    return error_invalid(error, "temperature",
                         "temperature must be at most %g at this mass, got %g", hottest,
                         scene_number(scene, KEY_TEMPERATURE));
}

Setup *setup_create(const Scene *scene, uint32_t seed, uint32_t max_balls, Error *error) {
    double count = scene_number(scene, KEY_N);
    if (!range_check((Range){.max = max_balls, .whole = true}, count, "n", error)) {
        if (count > max_balls && isfinite(count)) error->code = ERROR_TOO_LARGE;
        return NULL;
    }
    Setup *setup = NEW(Setup);
    atomic_init(&setup->references, 1);
    setup->scene = scene_copy(scene);
    setup->scene.nulled = 0;
    scene_bind(&setup->scene);
    setup->law = setup->scene.law;
    setup->count = (uint32_t)count;
    setup->listed = scene->balls ? (uint32_t)fmin(scene->balls->count, count) : 0;
    double given_seed = scene_number(scene, KEY_SEED);
    setup->seed = given_seed == SEED_RANDOM ? seed : (uint32_t)given_seed;
    resolve_groups(setup);
    size_table(setup);
    WorldDef def = setup_world_def(setup, NULL);
    if (check_proportions(setup, error) && scene_check_law(&setup->scene, error) &&
        (!setup->law->check_def || setup->law->check_def(&def, error))) {
        return setup;
    }
    setup_release(setup);
    return NULL;
}

Setup *setup_create_for_new_run(const Scene *scene, uint32_t seed, uint32_t max_balls,
                                Error *error) {
    Scene unedited = *scene;
    unedited.edits = (RunEdits){0};
    return setup_create(&unedited, seed, max_balls, error);
}

static RunEdits edits_of(const Setup *setup) {
    if (setup->scene.edits.is_edited) return setup->scene.edits;
    return (RunEdits){true, setup->count, setup->box.width, setup->box.height,
                      .widest = setup->box.width};
}

Setup *setup_edit(const Setup *setup, const Scene *keys, uint32_t max_balls, Error *error) {
    Scene scene = scene_copy(&setup->scene);
    scene_merge(&scene, keys);
    if (scene_number(&scene, KEY_N) != setup->count) scene.edits = edits_of(setup);
    if (scene_choose_law(&scene)->takes_experiment) scene_bind_to_experiment(&scene);
    Setup *edited = setup_create(&scene, setup->seed, max_balls, error);
    scene_clear(&scene);
    return edited;
}

Setup *setup_with_stroke(const Setup *setup, double width, Stroke stroke, Error *error) {
    Scene scene = setup->scene;
    scene_bind_to_experiment(&scene);
    if (!scene.law->takes_experiment) {
        error_invalid(error, "", "the %s model has no piston", scene.law->model);
        return NULL;
    }
    scene.edits = edits_of(setup);
    scene.edits.width = width;
    scene.edits.widest = fmax(scene.edits.widest, width);
    scene.edits.stroke = stroke;
    return setup_create(&scene, setup->seed, setup->count, error);
}

Setup *setup_retain(Setup *setup) {
    atomic_fetch_add(&setup->references, 1);
    return setup;
}

void setup_release(Setup *setup) {
    if (!setup || atomic_fetch_sub(&setup->references, 1) > 1) return;
    scene_clear(&setup->scene);
    free(setup->groups);
    free(setup);
}

static ExperimentDef experiment_of(const Setup *setup) {
    const Scene *scene = &setup->scene;
    int periodic = (int)scene_number(scene, KEY_PERIODIC);
    return (ExperimentDef){.gravity = scene_number(scene, KEY_GRAVITY),
                           .periodic_x = periodic & PERIODIC_X,
                           .periodic_y = periodic & PERIODIC_Y,
                           .has_thermal_walls = scene_has(scene, KEY_WALL_TEMPERATURE),
                           .wall_temperature = scene_number(scene, KEY_WALL_TEMPERATURE),
                           .seed = setup->seed,
                           .obstacles = scene->obstacles ? scene->obstacles->items : NULL,
                           .obstacle_count = obstacle_list_count(scene->obstacles),
                           .stroke = setup->stroke};
}

WorldDef setup_world_def(const Setup *setup, BallDef **balls) {
    const Scene *scene = &setup->scene;
    WorldDef def = {.law = setup->law,
                    .box = setup->box,
                    .cloth = {.slide_friction = scene_number(scene, KEY_SLIDE_FRICTION),
                              .roll_friction = scene_number(scene, KEY_ROLL_FRICTION),
                              .wall_friction = scene_number(scene, KEY_WALL_FRICTION),
                              .ball_friction = scene_number(scene, KEY_BALL_FRICTION),
                              .spin_decay = scene_number(scene, KEY_SPIN_DECAY),
                              .pockets = scene_number(scene, KEY_POCKETS) != 0,
                              .radius = scene_number(scene, KEY_RADIUS)}};
    if (setup->law->takes_experiment) def.experiment = experiment_of(setup);
    if (!balls) return def;
    def.count = setup->count;
    def.balls = *balls = memory_resize(NULL, setup->count, sizeof **balls);
    for (uint32_t id = 0; id < setup->count; id++) (*balls)[id] = setup_ball(setup, id).def;
    return def;
}

/* The starting spins of the first `count` balls, or NULL under a law without spin. */
static Spin *starting_spins(const Setup *setup, uint32_t count) {
    if (!law_has_spin(setup->law)) return NULL;
    Spin *spins = memory_zeroed(count, sizeof *spins);
    for (uint32_t id = 0; id < setup->listed; id++) spins[id] = setup_ball(setup, id).spin;
    return spins;
}

/* A CSV cannot say how large its table is, so its user may not know that a default is at work. */
static bool advise_on_size(const Setup *setup, const BallDef *balls, Error *error) {
    if (scene_has(&setup->scene, KEY_WIDTH) && scene_has(&setup->scene, KEY_HEIGHT)) return false;
    double right = 0, top = 0;
    for (uint32_t id = 0; id < setup->listed; id++) {
        right = fmax(right, balls[id].x + balls[id].radius);
        top = fmax(top, balls[id].y + balls[id].radius);
    }
    if (right <= setup->box.width && top <= setup->box.height) return false;
    return error_append(error,
                        "; that size is a default, so give the table's own, as in "
                        "--set width=%.0f --set height=%.0f",
                        ceil(fmax(right, setup->box.width)), ceil(fmax(top, setup->box.height)));
}

/* Returns a radius that is smaller by about `share`, with no more digits than that takes. */
static double shrink_radius(double radius, double share) {
    double scale = pow(10, ceil(-log10(radius * share)));
    return floor(radius * (1 - share) * scale) / scale;
}

/* Says whether the listed balls would fit with all of their radii multiplied by `factor`, or else,
 * if `radius` is not 0, with that radius. */
static bool fits_smaller(const Setup *setup, WorldDef def, double factor, double radius) {
    Setup trial = {.scene = setup->scene,
                   .law = setup->law,
                   .count = setup->count,
                   .listed = setup->listed,
                   .groups = setup->groups,
                   .group_count = setup->group_count};
    /* The scene's own radius may also decide the size of the table. */
    if (radius > 0 && setup->scene.balls->balls[0].def.radius == 0) {
        scene_set_number(&trial.scene, KEY_RADIUS, radius);
        size_table(&trial);
        def.box = trial.box;
        def.cloth.radius = radius;
    }
    BallDef *balls = memory_copy(def.balls, def.count * sizeof *balls);
    for (uint32_t id = 0; id < def.count; id++)
        balls[id].radius = radius > 0 ? radius : balls[id].radius * factor;
    def.balls = balls;
    bool fits = setup->law->check_balls(&def, &(Error){0});
    free(balls);
    return fits;
}

/* Touching balls overlap slightly once their positions are rounded. If slightly smaller balls pass
 * the law's check, this adds the largest size tried that does to the error, and returns true. */
static bool advise_on_rounding(const Setup *setup, WorldDef def, Error *error) {
    static const double SHARES[] = {0.02, 0.005, 1e-3, 1e-4, 1e-5, 1e-6};
    if (def.count == 0 || scene_number(&setup->scene, KEY_JITTER) > 0) return false;
    const ListedBall *listed = setup->scene.balls->balls;
    bool equal = true;
    for (uint32_t id = 1; id < def.count; id++)
        equal &= listed[id].def.radius == listed[0].def.radius;
    double factor = 0, radius = 0;
    for (size_t i = 0; i < COUNT_OF(SHARES); i++) {
        double smaller = equal ? shrink_radius(def.balls[0].radius, SHARES[i]) : 0;
        if (!fits_smaller(setup, def, 1 - SHARES[i], smaller)) break;
        factor = 1 - SHARES[i];
        radius = smaller;
    }
    if (factor == 0) return false;
    error_append(error, "; this looks like rounding, so give the positions more digits, or ");
    if (!equal) {
        error_append(error, "multiply every radius by %s", number_text(factor).text);
    } else if (listed[0].def.radius > 0) {
        error_append(error, "give each ball the radius %s, which fits", number_text(radius).text);
    } else {
        error_append(error, "use a radius that fits: --set radius=%s", number_text(radius).text);
    }
    return true;
}

static bool check_listed(const Setup *setup, WorldDef def, Error *error) {
    def.count = setup->listed;
    if (setup->law->check_balls(&def, error)) return true;
    if (advise_on_rounding(setup, def, error)) return false;
    /* If the law lets balls stand outside the box, they are no sign that the box is too small. */
    return setup->law->margin == 0 && advise_on_size(setup, def.balls, error);
}

bool setup_check_listed(const Setup *setup, Error *error) {
    BallDef *balls = memory_resize(NULL, setup->listed, sizeof *balls);
    for (uint32_t id = 0; id < setup->listed; id++) balls[id] = setup_ball(setup, id).def;
    Spin *spins = starting_spins(setup, setup->listed);
    WorldDef def = setup_world_def(setup, NULL);
    def.balls = balls;
    def.spins = spins;
    bool ok = check_listed(setup, def, error);
    free(balls);
    free(spins);
    return ok;
}

static int compare_places(const void *first, const void *second) {
    const BallDef *a = first, *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* Moves each listed ball to a random point of a square whose corners are `jitter` away. */
static void jitter_listed(const Setup *setup, BallDef *balls, Random *random) {
    double side = scene_number(&setup->scene, KEY_JITTER) * M_SQRT2;
    for (uint32_t id = 0; side > 0 && id < setup->listed; id++) {
        balls[id].x += (random_uniform(random) - 0.5) * side;
        balls[id].y += (random_uniform(random) - 0.5) * side;
    }
}

static void draw_velocity(const Setup *setup, BallDef *ball, Random *random) {
    const Scene *scene = &setup->scene;
    double variance = scene_number(scene, KEY_TEMPERATURE) / ball->mass;
    /* check_proportions() bounds the variance only for balls of the scene's own mass. */
    if (ball->mass < scene_number(scene, KEY_MASS))
        variance = fmin(variance, MAX_THERMAL_SPEED * MAX_THERMAL_SPEED);
    ball->vx = setup->law->draw_velocity(random, variance);
    ball->vy = setup->law->draw_velocity(random, variance);
}

static void draw_listed_velocities(const Setup *setup, BallDef *balls, Random *random) {
    for (uint32_t id = 0; id < setup->listed; id++) {
        bool pocketed = setup->scene.balls->balls[id].spin.pocketed;
        if (balls[id].vx == 0 && balls[id].vy == 0 && !pocketed)
            draw_velocity(setup, &balls[id], random);
    }
}

static void remove_drift(BallDef *balls, uint32_t count) {
    double mass = 0, px = 0, py = 0;
    for (const BallDef *ball = balls; ball < balls + count; ball++) {
        mass += ball->mass;
        px += ball->mass * ball->vx;
        py += ball->mass * ball->vy;
    }
    for (BallDef *ball = balls; ball < balls + count; ball++) {
        ball->vx -= px / mass;
        ball->vy -= py / mass;
    }
}

void setup_draw_velocities(const Setup *setup, BallDef *balls, uint32_t count, double temperature,
                           Random *random) {
    for (BallDef *ball = balls; ball < balls + count; ball++) {
        double variance = temperature < 0 ? -1 : 1 / ball->mass;
        ball->vx = setup->law->draw_velocity(random, variance);
        ball->vy = setup->law->draw_velocity(random, variance);
    }
    if (count > 1) remove_drift(balls, count);
    double energy = 0;
    for (const BallDef *ball = balls; ball < balls + count; ball++)
        energy += ball->mass * (ball->vx * ball->vx + ball->vy * ball->vy) / 2;
    if (temperature < 0 || energy == 0) return;
    double scale = sqrt(temperature * count / energy);
    /* Adding zero turns -0 into 0. */
    for (BallDef *ball = balls; ball < balls + count; ball++) {
        ball->vx = ball->vx * scale + 0.0;
        ball->vy = ball->vy * scale + 0.0;
    }
}

/* The order of the random draws here decides a scene's bits. */
static bool place_balls(const Setup *setup, const WorldDef *def, BallDef *balls, Error *error) {
    const Scene *scene = &setup->scene;
    Random random = random_seeded(setup->seed);
    for (uint32_t id = setup->listed; setup->group_count == 0 && id < setup->count; id++)
        draw_velocity(setup, &balls[id], &random);
    for (uint32_t i = 0; i < setup->group_count; i++) {
        const Group *group = &setup->groups[i];
        setup_draw_velocities(setup, balls + group->first, group->count, group->temperature,
                              &random);
    }
    jitter_listed(setup, balls, &random);
    if (!check_listed(setup, *def, error)) return false;
    if (setup->listed < setup->count &&
        !setup->law->place_balls(def, balls, setup->listed, &random, error))
        return false;
    /* These draws come last, so that the key changes nothing else about the scene. */
    if (scene_number(scene, KEY_RANDOM_VELOCITIES) != 0)
        draw_listed_velocities(setup, balls, &random);
    /* Once the balls are numbered from left to right, a ball's colour follows from its id alone. */
    if (scene_has(scene, KEY_LEFT_COLOR))
        qsort(balls + setup->listed, setup->count - setup->listed, sizeof *balls, compare_places);
    return true;
}

World *setup_create_world(const Setup *setup, Error *error) {
    BallDef *balls;
    Spin *spins = starting_spins(setup, setup->count);
    WorldDef def = setup_world_def(setup, &balls);
    def.spins = spins;
    World *world = place_balls(setup, &def, balls, error) ? world_create(&def) : NULL;
    free(balls);
    free(spins);
    return world;
}

bool setup_make_room(const Setup *setup, const WorldDef *def, BallDef *balls, uint32_t kept,
                     Random *random, uint32_t *moved, Error *error) {
    *moved = 0;
    return kept >= def->count || setup->law->place_balls(def, balls, kept, random, error);
}
