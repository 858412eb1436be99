/* The engine's speed as the number of balls grows, and on scenes that are hard for a grid. */
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "unit/physics/trial.h"

enum { MEASURED_HITS = 500000, SCENE_BALLS = 100000 };

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void run_hits(Trial *trial, uint64_t hits) {
    world_advance(trial->world, (WorldGoal){INFINITY, trial_hits(trial) + hits, WORLD_NO_LIMIT});
}

/* Collisions per CPU second, after one hit a ball. Frees the trial. */
static double measure(Trial *trial) {
    if (!trial->world) trial_start(trial);
    run_hits(trial, trial->def.count);
    uint64_t before = world_stats(trial->world).collisions;
    double start = cpu_seconds();
    run_hits(trial, MEASURED_HITS);
    double rate = (double)(world_stats(trial->world).collisions - before) / (cpu_seconds() - start);
    trial_free(trial);
    return rate;
}

static void report_sizes(void) {
    puts("Gas at cover 0.3\n    balls  collisions/s  cost, x first  start, s  bytes/ball");
    double first = 0;
    for (uint32_t count = 1000; count <= 1000000; count *= 10) {
        double start = cpu_seconds();
        Trial trial = trial_gas(count, 0.3, 1);
        double bytes = heap_bytes();
        trial.world = world_create(&trial.def);
        run_hits(&trial, 0);
        bytes = heap_bytes() - bytes;
        start = cpu_seconds() - start;
        double rate = measure(&trial);
        if (first == 0) first = rate;
        printf("%9u  %12.0f  %13.2f  %8.3f  %10.0f\n", count, rate, first / rate, start,
               bytes / count);
    }
}

static void report_scene(const char *name, Trial trial, double plain_rate) {
    printf("  %-32s %5.2f\n", name, plain_rate / measure(&trial));
}

static void report_scenes(void) {
    Trial trial = trial_gas(SCENE_BALLS, 0.3, 1);
    double side = trial.def.width, plain_rate = measure(&trial);
    printf("\nCost of a collision among %d balls, x that gas\n", SCENE_BALLS);
    report_scene("cover 0.7", trial_gas(SCENE_BALLS, 0.7, 1), plain_rate);
    report_scene("cover 0.1", trial_gas(SCENE_BALLS, 0.1, 1), plain_rate);
    report_scene("cover 0.01", trial_gas(SCENE_BALLS, 0.01, 1), plain_rate);

    trial = trial_box(1.2 * side, 1.2 * side, 1);
    trial_scatter(&trial, 20, 20, 1600, 0.025);
    trial_scatter(&trial, SCENE_BALLS, 0.5, 1, 1);
    report_scene("radii 40-fold apart", trial, plain_rate);

    trial = trial_box(side * side / 4, 4, 1);
    trial_scatter(&trial, SCENE_BALLS, 0.5, 1, 1);
    report_scene("a table 4 balls wide", trial, plain_rate);

    trial = trial_gas(SCENE_BALLS, 0.3, 1);
    trial.def.restitution = 0.5;
    report_scene("cooling", trial, plain_rate);

    trial = trial_box(side, side, 1);
    trial_scatter(&trial, 1, 0.5, 1, 1000);
    trial_scatter(&trial, SCENE_BALLS, 0.5, 1, 0);
    report_scene("one fast ball, the rest at rest", trial, plain_rate);
}

int main(void) {
    report_sizes();
    report_scenes();
    return 0;
}
