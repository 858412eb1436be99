#include "experiments.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "laws/laws.h"
#include "measure.h"

enum { BALLS = 10000, WARM_UP_HITS = 500000, HITS_PER_TURN = 50000, TURNS = 20 };
static const double COVER = 0.3, RADIUS = 0.5;

typedef struct {
    const char *name;
    const Law *law;
    /* The box's height over T / mg. The gas is about e to this power denser at the floor than at
     * the top. */
    double scale_heights;
    uint32_t pegs;
    bool is_periodic, has_thermal_walls;
} Variant;

static const Variant VARIANTS[] = {
    {"plain gas", .law = &DISKS_LAW_1},
    {"plain gas under version 2", .law = &DISKS_LAW_2},
    {"joined sides", &DISKS_LAW_2, .is_periodic = true},
    {"thermal walls", &DISKS_LAW_2, .has_thermal_walls = true},
    {"10 pegs", &DISKS_LAW_2, .pegs = 10},
    {"1,000 pegs", &DISKS_LAW_2, .pegs = 1000},
    {"gravity", &DISKS_LAW_2, .scale_heights = 1},
    {"gravity and 1,000 pegs", &DISKS_LAW_2, .pegs = 1000, .scale_heights = 1},
};
enum { VARIANT_COUNT = COUNT_OF(VARIANTS) };

/* The pegs are the last balls of a larger gas. So they lie at random all over the box, and every
 * variant has the same cover and nearly the same free path. */
static Trial prepare(const Variant *variant) {
    Trial trial = trial_gas(BALLS + variant->pegs, COVER, 1);
    for (const BallDef *peg = &trial.balls[BALLS]; peg < &trial.balls[trial.def.count]; peg++) {
        trial_add_obstacle(&trial,
                           (Obstacle){OBSTACLE_PEG, .center = {peg->x, peg->y}, .radius = RADIUS});
    }
    trial.def.count = BALLS;
    trial.def.law = variant->law;
    ExperimentDef *experiment = &trial.def.experiment;
    experiment->gravity = variant->scale_heights / trial.def.box.height;
    experiment->periodic_x = experiment->periodic_y = variant->is_periodic;
    experiment->has_thermal_walls = variant->has_thermal_walls;
    experiment->wall_temperature = variant->has_thermal_walls;
    measure_run_hits(&trial, WARM_UP_HITS);
    return trial;
}

typedef struct {
    double seconds, collisions, hits;
} Cost;

static void take_turn(Trial *trial, Cost *cost) {
    WorldStats before = world_stats(trial->world);
    double start = measure_cpu_seconds();
    measure_run_hits(trial, HITS_PER_TURN);
    cost->seconds += measure_cpu_seconds() - start;
    WorldStats after = world_stats(trial->world);
    cost->collisions += (double)(after.collisions - before.collisions);
    cost->hits +=
        (double)(after.collisions + after.wall_hits - before.collisions - before.wall_hits);
}

/* The variants take turns, since a shared machine's speed changes from second to second. */
void experiments_report(void) {
    Trial trials[VARIANT_COUNT];
    Cost costs[VARIANT_COUNT] = {0};
    for (int i = 0; i < VARIANT_COUNT; i++) trials[i] = prepare(&VARIANTS[i]);
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < VARIANT_COUNT; i++) take_turn(&trials[i], &costs[i]);
    }
    printf("All CPU time among %d balls at cover %g, over the collisions between balls,\n"
           "and over all hits, which include those on walls and pegs\n",
           BALLS, COVER);
    printf("%-28s%16s%10s%10s%10s\n", "", "ns a collision", "x plain", "ns a hit", "x plain");
    for (int i = 0; i < VARIANT_COUNT; i++) {
        double collision = costs[i].seconds / costs[i].collisions;
        double hit = costs[i].seconds / costs[i].hits;
        printf("%-28s%16.0f%10.2f%10.0f%10.2f\n", VARIANTS[i].name, 1e9 * collision,
               collision * costs[0].collisions / costs[0].seconds, 1e9 * hit,
               hit * costs[0].hits / costs[0].seconds);
        trial_free(&trials[i]);
    }
}
