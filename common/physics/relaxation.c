#include "physics/relaxation.h"

#include "base/memory.h"

/* Balls push each other as if they were larger by this share, so that the true overlaps reach zero
 * in a finite number of sweeps. The share is halved after each round of sweeps. */
static const double FIRST_SWELLING = 0.03;
enum { ROUNDS = 8, SWEEPS_PER_ROUND = 150 };
/* The work is at most BASE_VISITS + VISITS_PER_BALL * count visits to a ball. */
enum { BASE_VISITS = 10000000, VISITS_PER_BALL = 80 };
/* A ball's step is this share of its last step, plus this share of the overlaps that push it. */
static const double MOMENTUM = 0.85, STIFFNESS = 0.6;
/* No step is longer than this share of the ball's radius, along either axis. */
static const double MAX_STEP = 0.4;
/* A ball is pushed by at most this many others at a time. */
enum { MAX_NEIGHBOURS = 32 };
/* A ball gets this many tries at a first position that is clear of the obstacles. */
enum { SCATTER_TRIES = 50 };
/* Scattering gives up after this many tries in a row have met an obstacle. */
enum { MAX_BLOCKED_TRIES = 5000 };

typedef struct {
    Space space;
    const Clearance *clearance;
    BallDef *balls;
    const Rect *const *centres;
    uint32_t fixed, count;
    uint32_t *order; /* Every id, with the larger size classes first. */
    Vec2 *steps;
    SpatialHash hash;
} Relaxation;

static Rect limits_of(const Relaxation *relaxation, uint32_t id) {
    return placement_limits(relaxation->space, *relaxation->centres[id],
                            relaxation->balls[id].radius);
}

/* Each run of balls that are alike is scattered from the bottom up. That spreads them evenly, and
 * keeps the part of the hash that a sweep is using in the cache. */
static bool scatter(Relaxation *relaxation, Random *random) {
    int blocked_tries = 0;
    BallDef *balls = relaxation->balls;
    for (uint32_t id = relaxation->fixed, first = id, end = id; id < relaxation->count; id++) {
        if (id == end) first = id;
        while (end < relaxation->count && balls[end].radius == balls[first].radius &&
               relaxation->centres[end] == relaxation->centres[first])
            end++;
        Rect limits = limits_of(relaxation, id);
        for (int tries = 0; tries < SCATTER_TRIES; tries++) {
            double up = random_uniform(random);
            if (tries == 0) up = (id - first + up) / (end - first);
            balls[id].x = limits.left + (limits.right - limits.left) * random_uniform(random);
            balls[id].y = limits.bottom + (limits.top - limits.bottom) * up;
            bool blocked = clearance_is_blocked(relaxation->clearance, &balls[id]);
            blocked_tries = blocked ? blocked_tries + 1 : 0;
            if (blocked_tries == MAX_BLOCKED_TRIES) return false;
            if (!blocked) break;
        }
    }
    return true;
}

static void push(Relaxation *relaxation, uint32_t id, Vec2 way, double distance) {
    relaxation->steps[id].x += STIFFNESS * distance * way.x;
    relaxation->steps[id].y += STIFFNESS * distance * way.y;
}

/* The smaller ball gives way more. It says whether the balls truly overlap. */
static bool push_pair(Relaxation *relaxation, uint32_t id, uint32_t other, double swollen_radius) {
    const Space *space = &relaxation->space;
    const BallDef *a = &relaxation->balls[id], *b = &relaxation->balls[other];
    double dx = nearest_image(a->x - b->x, space->width, space->periodic_x);
    double dy = nearest_image(a->y - b->y, space->height, space->periodic_y);
    double distance = sqrt(square(dx) + square(dy)), depth = swollen_radius + b->radius - distance;
    Vec2 way = distance > 0 ? (Vec2){dx / distance, dy / distance} : direction_of(id);
    double share = square(b->radius) / (square(a->radius) + square(b->radius));
    if (id < relaxation->fixed || other < relaxation->fixed) share = 0.5;
    push(relaxation, id, way, share * depth);
    push(relaxation, other, way, (share - 1) * depth);
    return distance < a->radius + b->radius;
}

/* Adds the pushes between a ball and the members of the hash, and those of the obstacles. It says
 * whether the ball truly overlaps any of them. */
static bool push_ball(Relaxation *relaxation, uint32_t id, double swelling) {
    const BallDef *ball = &relaxation->balls[id];
    BallDef swollen = *ball;
    swollen.radius *= 1 + swelling;
    bool is_fixed = id < relaxation->fixed;
    uint32_t others[MAX_NEIGHBOURS];
    uint32_t found = spatial_hash_overlaps(&relaxation->hash, &swollen, others, MAX_NEIGHBOURS);
    bool overlaps = found == MAX_NEIGHBOURS && !spatial_hash_has_room(&relaxation->hash, ball);
    for (uint32_t i = 0; i < found; i++) {
        if (!is_fixed || others[i] >= relaxation->fixed)
            overlaps |= push_pair(relaxation, id, others[i], swollen.radius);
    }
    Intrusion intrusion;
    if (is_fixed || !clearance_find_deepest(relaxation->clearance, &swollen, &intrusion))
        return overlaps;
    push(relaxation, id, intrusion.out, intrusion.depth);
    return overlaps || clearance_is_blocked(relaxation->clearance, ball);
}

static bool add_pushes(Relaxation *relaxation, double swelling) {
    bool overlaps = false;
    spatial_hash_clear(&relaxation->hash);
    for (uint32_t i = 0; i < relaxation->count; i++) {
        overlaps |= push_ball(relaxation, relaxation->order[i], swelling);
        spatial_hash_add(&relaxation->hash, relaxation->order[i]);
    }
    return overlaps;
}

/* Takes a step along one axis, and leaves the share of it that carries over. */
static void take_step(double *position, double *step, double radius, double low, double high,
                      bool wraps) {
    *step = max_d(min_d(*step, MAX_STEP * radius), -MAX_STEP * radius);
    double next = *position + *step;
    if (wraps) next = wrap_position(next, high);
    *position = max_d(min_d(next, high), low);
    *step = *position == next ? MOMENTUM * *step : 0;
}

static void take_steps(Relaxation *relaxation) {
    const Space *space = &relaxation->space;
    for (uint32_t id = relaxation->fixed; id < relaxation->count; id++) {
        BallDef *ball = &relaxation->balls[id];
        Rect limits = limits_of(relaxation, id);
        take_step(&ball->x, &relaxation->steps[id].x, ball->radius, limits.left, limits.right,
                  space->periodic_x && limits.left == 0 && limits.right == space->width);
        take_step(&ball->y, &relaxation->steps[id].y, ball->radius, limits.bottom, limits.top,
                  space->periodic_y && limits.bottom == 0 && limits.top == space->height);
    }
}

static bool push_apart(Relaxation *relaxation) {
    if (relaxation->count == 0) return true;
    uint32_t sweeps = BASE_VISITS / relaxation->count + VISITS_PER_BALL;
    double swelling = FIRST_SWELLING;
    for (uint32_t sweep = 1; sweep <= sweeps && sweep <= ROUNDS * SWEEPS_PER_ROUND; sweep++) {
        if (!add_pushes(relaxation, swelling)) return true;
        take_steps(relaxation);
        if (sweep % SWEEPS_PER_ROUND == 0) swelling /= 2;
    }
    return false;
}

/* In this order no ball has to search cells that are finer than itself. */
static uint32_t *order_by_size(const BallDef *balls, uint32_t count, double base_radius) {
    uint32_t next[SIZE_CLASSES] = {0}, *order = memory_resize(NULL, count, sizeof *order);
    for (uint32_t id = 0; id < count; id++) {
        for (int k = size_class(balls[id].radius, base_radius); k > 0; k--) next[k - 1]++;
    }
    for (uint32_t id = 0; id < count; id++)
        order[next[size_class(balls[id].radius, base_radius)]++] = id;
    return order;
}

bool relax_balls(Space space, const Clearance *clearance, BallDef *balls,
                 const Rect *const *centres, uint32_t fixed, uint32_t count, Random *random) {
    double smallest = INFINITY;
    for (uint32_t id = 0; id < count; id++) smallest = min_d(smallest, balls[id].radius);
    Relaxation relaxation = {.space = space,
                             .clearance = clearance,
                             .balls = balls,
                             .centres = centres,
                             .fixed = fixed,
                             .count = count,
                             .order = order_by_size(balls, count, smallest),
                             .steps = memory_zeroed(count, sizeof(Vec2)),
                             .hash = spatial_hash_make(balls, count, smallest, space)};
    bool ok = scatter(&relaxation, random) && push_apart(&relaxation);
    spatial_hash_free(&relaxation.hash);
    free(relaxation.order);
    free(relaxation.steps);
    return ok;
}
