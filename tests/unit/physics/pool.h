/* Seeded shots on cloth, for the engine's tests and benchmark. Units are SI. */
#pragma once

#include "physics/random.h"
#include "physics/world.h"

#define POOL_RADIUS 0.028575
#define POOL_MASS 0.170097
#define POOL_WIDTH 2.54
#define POOL_HEIGHT 1.27
enum { POOL_MAX_BALLS = 32 };

/* It holds no pointers, so it can be copied. */
typedef struct {
    double width, height, restitution, wall_restitution;
    ClothDef cloth;
    uint32_t count;
    BallDef balls[POOL_MAX_BALLS];
    Spin spins[POOL_MAX_BALLS];
    Random random;
} Pool;

/* An empty 9-foot table. */
Pool pool_table(uint64_t seed);
double pool_between(Pool *pool, double low, double high);
/* Adds a ball at rest, and gives its id. */
uint32_t pool_add(Pool *pool, double x, double y);
/* Follow and side are the spin's surface speeds over the ball's: a follow of 1 rolls. */
void pool_shoot(Pool *pool, uint32_t id, double vx, double vy, double follow, double side);

/* Fifteen balls `gap` apart, and a cue ball aimed near the first with any spin. */
Pool pool_break(uint64_t seed, double gap, double speed);
/* The same, with gaps of 0, 1e-12, 1e-6 and 1e-4 in turn, at up to 12 m/s. */
Pool pool_any_break(uint64_t seed);
/* A break with balls of many radii and masses scattered in place of the rack. */
Pool pool_mixed(uint64_t seed);

/* Borrows from `pool`. */
WorldDef pool_def(const Pool *pool);
World *pool_start(const Pool *pool);
/* Advances to `t`, and hashes the balls there with their spins. */
uint64_t pool_hash_at(World *world, uint32_t count, double t);
