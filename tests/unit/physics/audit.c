#include "audit.h"

#include <math.h>

#include "base/memory.h"
#include "laws/outline.h"
#include "physics/scalar.h"

typedef struct {
    const Pool *pool;
    Outline outline;
    World *world;
    double first_energy, energy;
    Audit audit;
} Watch;

static double distance_to(const Cushion *cushion, BallSample at) {
    double dx = cushion->to.x - cushion->from.x, dy = cushion->to.y - cushion->from.y;
    double x = at.x - cushion->from.x, y = at.y - cushion->from.y;
    double share = min_d(max_d((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
    return sqrt(square(x - share * dx) + square(y - share * dy));
}

static void look_at_cushions(Watch *watch, BallSample at, double radius) {
    if (at.x >= radius && at.y >= radius && at.x <= watch->pool->width - radius &&
        at.y <= watch->pool->height - radius)
        return;
    for (uint32_t i = 0; i < watch->outline.cushion_count; i++) {
        double depth = 1 - distance_to(&watch->outline.cushions[i], at) / radius;
        watch->audit.overlap = max_d(watch->audit.overlap, depth);
    }
    double slack = 1e-6 * radius;
    watch->audit.escaped |= !outline_holds(&watch->outline, (Vec2){at.x, at.y}, slack, slack);
}

static double overlap_of(const BallDef *a, BallSample p, const BallDef *b, BallSample q) {
    double apart = square(p.x - q.x) + square(p.y - q.y), reach = a->radius + b->radius;
    return apart < square(reach) ? (reach - sqrt(apart)) / min_d(a->radius, b->radius) : 0;
}

static double energy_of(const BallDef *ball, BallSample at, Spin spin) {
    double turning = square(spin.wx) + square(spin.wy) + square(spin.wz);
    return ball->mass * (square(at.vx) + square(at.vy) + 0.4 * square(ball->radius) * turning) / 2;
}

static void look(Watch *watch, double t) {
    const BallDef *balls = watch->pool->balls;
    BallSample at[POOL_MAX_BALLS];
    SpinSample spins[POOL_MAX_BALLS];
    world_advance(watch->world, (WorldGoal){t, WORLD_NO_LIMIT, WORLD_NO_LIMIT});
    world_sample(watch->world, t, at);
    world_sample_spins(watch->world, t, spins);
    Audit *audit = &watch->audit;
    double energy = 0;
    for (uint32_t a = 0; a < watch->pool->count; a++) {
        energy += energy_of(&balls[a], at[a], spins[a].spin);
        if (spins[a].spin.pocketed) continue;
        look_at_cushions(watch, at[a], balls[a].radius);
        for (uint32_t b = 0; b < a; b++) {
            if (spins[b].spin.pocketed) continue;
            audit->overlap = max_d(audit->overlap, overlap_of(&balls[a], at[a], &balls[b], at[b]));
        }
    }
    audit->escaped |= !isfinite(energy);
    audit->rise = max_d(audit->rise, (energy - watch->energy) / watch->first_energy);
    watch->energy = energy;
}

/* A second world runs one event ahead, to tell when that event is. */
Audit audit_shot(const Pool *pool, uint64_t max_events) {
    static const double SHARES[] = {0.25, 0.5, 0.75, 0.999};
    Watch watch = {pool,
                   outline_make(pool->width, pool->height, pool->cloth.pockets, pool->cloth.radius),
                   .world = pool_start(pool)};
    for (uint32_t id = 0; id < pool->count; id++) {
        const BallDef *ball = &pool->balls[id];
        watch.energy += energy_of(ball, (BallSample){0, 0, ball->vx, ball->vy}, pool->spins[id]);
    }
    watch.first_energy = watch.energy;
    World *scout = pool_start(pool);
    double last = 0;
    for (uint64_t events = 1; events <= max_events && !world_is_at_rest(scout, NULL); events++) {
        WorldStatus status = WORLD_YIELDED;
        while (status == WORLD_YIELDED && world_hits(world_stats(scout)) < events)
            status = world_advance(scout, (WorldGoal){INFINITY, events, 1});
        double t = world_time(scout);
        if (t == INFINITY) break;
        if (t == last) continue;
        for (size_t i = 0; i < COUNT_OF(SHARES); i++) look(&watch, last + SHARES[i] * (t - last));
        look(&watch, t);
        last = t;
    }
    watch.audit.rested = world_is_at_rest(scout, NULL);
    watch.audit.stats = world_stats(scout);
    world_destroy(scout);
    world_destroy(watch.world);
    return watch.audit;
}
