/* The cost of breaks, of a thousand balls in motion on cloth, and of a table at rest. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/memory.h"
#include "unit/physics/pool.h"

enum { BREAKS = 10000, SIDE_BALLS = 40, CROWD = 1000, TICK_HZ = 60, TICKS = TICK_HZ };

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void advance(World *world, double t) {
    world_advance(world, (WorldGoal){t, WORLD_NO_LIMIT, WORLD_NO_LIMIT});
}

static int by_size(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void report(const char *name, double *ms, size_t count) {
    qsort(ms, count, sizeof *ms, by_size);
    printf("%-44s %8.3f %8.3f\n", name, ms[count / 2], ms[count - 1]);
}

static Pool hard_break(uint64_t seed) { return pool_break(seed, 1e-4, 11); }

static Pool frozen_break(uint64_t seed) { return pool_break(seed, 0, 11); }

static void report_breaks(const char *name, Pool (*make)(uint64_t seed), size_t count) {
    double *ms = memory_zeroed(count, sizeof *ms);
    for (size_t seed = 0; seed < count; seed++) {
        Pool pool = make(seed);
        double start = cpu_ms();
        World *world = pool_start(&pool);
        advance(world, INFINITY);
        ms[seed] = cpu_ms() - start;
        world_destroy(world);
    }
    report(name, ms, count);
    free(ms);
}

/* 40 by 25 balls, 0.2 m apart, at up to 4 m/s along each axis. */
static World *start_crowd(void) {
    Pool pool = pool_table(1);
    BallDef *balls = memory_zeroed(CROWD, sizeof *balls);
    for (int id = 0; id < CROWD; id++) {
        int column = id % SIDE_BALLS, row = id / SIDE_BALLS;
        balls[id] = (BallDef){0.1 + 0.2 * column, 0.1 + 0.2 * row, 0, 0, POOL_RADIUS, POOL_MASS};
        balls[id].vx = pool_between(&pool, -4, 4);
        balls[id].vy = pool_between(&pool, -4, 4);
    }
    WorldDef def = pool_def(&pool);
    def.box.width = 8;
    def.box.height = 5;
    def.count = CROWD;
    def.balls = balls;
    def.spins = NULL;
    World *world = world_create(&def);
    free(balls);
    return world;
}

static void report_crowd(void) {
    World *world = start_crowd();
    BallSample *balls = memory_zeroed(CROWD, sizeof *balls);
    SpinSample *spins = memory_zeroed(CROWD, sizeof *spins);
    double ms[TICKS];
    for (int tick = 0; tick < TICKS; tick++) {
        double t = (tick + 1.0) / TICK_HZ, start = cpu_ms();
        advance(world, t);
        world_sample(world, t, balls);
        world_sample_spins(world, t, spins);
        ms[tick] = cpu_ms() - start;
    }
    report("A tick of 1,000 balls (60 Hz allows 16.7)", ms, TICKS);
    int moving = 0;
    for (int id = 0; id < CROWD; id++) moving += balls[id].vx != 0 || balls[id].vy != 0;
    printf("  %d of them still move after %d ticks\n", moving, TICKS);

    double t = 1000;
    advance(world, t);
    double start = cpu_ms();
    for (int tick = 0; tick < 1000000; tick++) advance(world, t + (double)tick / TICK_HZ);
    printf("  At rest, advancing them a tick takes %.0f ns\n", cpu_ms() - start);
    free(balls);
    free(spins);
    world_destroy(world);
}

int main(void) {
    printf("%-44s %8s %8s\n", "CPU, ms", "median", "worst");
    report_breaks("1,000 breaks at 11 m/s, gaps of 0.1 mm", hard_break, BREAKS / 10);
    report_breaks("1,000 breaks at 11 m/s, frozen", frozen_break, BREAKS / 10);
    report_breaks("10,000 breaks, all gaps, up to 12 m/s", pool_any_break, BREAKS);
    report_crowd();
    return 0;
}
