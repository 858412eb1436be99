#include "pool.h"

#include <assert.h>
#include <math.h>

#include "base/memory.h"
#include "laws/laws.h"
#include "physics/scalar.h"

Pool pool_table(uint64_t seed) {
    return (Pool){POOL_WIDTH,
                  POOL_HEIGHT,
                  0.95,
                  0.85,
                  .cloth = {0.2, 0.01, 0.2, -1, 10.9, true, POOL_RADIUS},
                  .random = random_seeded(seed)};
}

double pool_between(Pool *pool, double low, double high) {
    return low + (high - low) * random_uniform(&pool->random);
}

uint32_t pool_add(Pool *pool, double x, double y) {
    assert(pool->count < POOL_MAX_BALLS);
    pool->balls[pool->count] = (BallDef){x, y, 0, 0, POOL_RADIUS, POOL_MASS};
    return pool->count++;
}

void pool_shoot(Pool *pool, uint32_t id, double vx, double vy, double follow, double side) {
    BallDef *ball = &pool->balls[id];
    ball->vx = vx;
    ball->vy = vy;
    pool->spins[id] = (Spin){-follow * vy / ball->radius, follow * vx / ball->radius,
                             side * sqrt(vx * vx + vy * vy) / ball->radius, false};
}

static Pool cue_ball_towards(uint64_t seed, double x, double y, double speed) {
    Pool pool = pool_table(seed);
    pool_add(&pool, POOL_WIDTH / 4, pool_between(&pool, 0.2, POOL_HEIGHT - 0.2));
    double dx = x - pool.balls[0].x, dy = y + pool_between(&pool, -0.02, 0.02) - pool.balls[0].y;
    double scale = speed / sqrt(dx * dx + dy * dy), follow = pool_between(&pool, -1.25, 1.25);
    pool_shoot(&pool, 0, dx * scale, dy * scale, follow, pool_between(&pool, -1, 1));
    return pool;
}

Pool pool_break(uint64_t seed, double gap, double speed) {
    double x = POOL_WIDTH * 0.75, y = POOL_HEIGHT / 2, pitch = 2 * POOL_RADIUS + gap;
    Pool pool = cue_ball_towards(seed, x, y, speed);
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i <= row; i++)
            pool_add(&pool, x + row * pitch * sqrt(0.75), y + (i - row / 2.0) * pitch);
    }
    return pool;
}

Pool pool_any_break(uint64_t seed) {
    static const double GAPS[] = {0, 1e-12, 1e-6, 1e-4};
    Random random = random_seeded(~seed);
    return pool_break(seed, GAPS[seed % COUNT_OF(GAPS)], 12 - 11.5 * random_uniform(&random));
}

Pool pool_mixed(uint64_t seed) {
    Pool pool = cue_ball_towards(seed, 1.5, POOL_HEIGHT / 2, 8);
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 6; row++) {
            BallDef *ball = &pool.balls[pool_add(&pool, 1.5 + 0.2 * column, 0.135 + 0.2 * row)];
            ball->radius = 0.005 + 0.09 * square(pool_between(&pool, 0, 1));
            ball->mass = 0.02 + square(pool_between(&pool, 0, 1));
            double vx = pool_between(&pool, -2, 2), vy = pool_between(&pool, -2, 2);
            pool_shoot(&pool, pool.count - 1, vx, vy, pool_between(&pool, -2, 2), 0.5);
        }
    }
    return pool;
}

WorldDef pool_def(const Pool *pool) {
    return (WorldDef){&CLOTH_LAW_1,
                      {pool->width, pool->height, pool->restitution, pool->wall_restitution},
                      pool->cloth,
                      .count = pool->count,
                      .balls = pool->balls,
                      .spins = pool->spins};
}

World *pool_start(const Pool *pool) {
    WorldDef def = pool_def(pool);
    return world_create(&def);
}

uint64_t pool_hash_at(World *world, uint32_t count, double t) {
    BallSample balls[POOL_MAX_BALLS];
    SpinSample spins[POOL_MAX_BALLS];
    world_advance(world, (WorldGoal){t, WORLD_NO_LIMIT, WORLD_NO_LIMIT});
    world_sample(world, t, balls);
    world_sample_spins(world, t, spins);
    return sample_hash(balls, spins, count);
}
