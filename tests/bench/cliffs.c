#include "cliffs.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "measure.h"

enum { MEASURED_HITS = 200000, TURNS = 5 };
static const uint32_t SIZES[2] = {10000, 100000};
static const double COVER = 0.3;

static double gas_side(uint32_t count) { return sqrt(count * M_PI / 4 / COVER); }

static Trial warmed_up(Trial trial) {
    measure_warm_up(&trial);
    return trial;
}

static Trial plain_gas(uint32_t count) { return warmed_up(trial_gas(count, COVER, 1)); }

/* Copies of config/scenes/brownian.json on one table. */
static Trial brownian(uint32_t count) {
    uint32_t copies = count / 2000;
    Trial trial = trial_box(500 * sqrt(copies), 400 * sqrt(copies), 1);
    trial_scatter(&trial, copies, 60, 60, 0);
    trial_scatter(&trial, count, 1.5, 1, 4);
    return warmed_up(trial);
}

/* At this restitution, clusters form within a few tens of collisions a ball. */
static Trial clustered(uint32_t count) {
    Trial trial = trial_gas(count, COVER, 1);
    trial.def.box.restitution = 0.5;
    measure_run_hits(&trial, 30 * (uint64_t)count);
    return trial;
}

static Trial thin(uint32_t count) {
    Trial trial = trial_box(gas_side(count) * gas_side(count) / 4, 4, 1);
    trial_scatter(&trial, count, 0.5, 1, 1);
    return warmed_up(trial);
}

static Trial sparse(uint32_t count) { return warmed_up(trial_gas(count, 0.01, 1)); }
static Trial nearly_empty(uint32_t count) { return warmed_up(trial_gas(count, 0.001, 1)); }

/* Only the first schedule is left out, since a warm-up would make a plain gas of it. */
static Trial one_fast(uint32_t count) {
    Trial trial = trial_box(gas_side(count), gas_side(count), 1);
    trial_scatter(&trial, 1, 0.5, 1, 1000);
    trial_scatter(&trial, count - 1, 0.5, 1, 0);
    measure_run_hits(&trial, 0);
    return trial;
}

typedef struct {
    const char *name;
    Trial (*prepare)(uint32_t count);
    bool is_brief; /* Timed over one hit a ball, while it is still what its name says. */
} Cliff;

static const Cliff CLIFFS[] = {
    {"plain gas", plain_gas, false},
    {"brownian, radii 40-fold apart", brownian, false},
    {"a cooling gas, clustered", clustered, false},
    {"a table 4 balls wide", thin, false},
    {"cover 0.01", sparse, false},
    {"cover 0.001", nearly_empty, false},
    {"one fast ball, the rest at rest", one_fast, true},
};

typedef struct {
    double seconds, hits;
} Cost;

static void take_turn(Trial *trial, uint64_t hits, Cost *cost) {
    uint64_t before = trial_hits(trial);
    double start = measure_cpu_seconds();
    measure_run_hits(trial, hits);
    cost->seconds += measure_cpu_seconds() - start;
    cost->hits += (double)(trial_hits(trial) - before);
}

static double over(Cost a, Cost b) { return a.seconds / a.hits / (b.seconds / b.hits); }

/* The four take turns, since a shared machine's speed changes from second to second. */
static void report_cliff(const Cliff *cliff, Trial plain[2]) {
    Cost costs[2] = {0}, plain_costs[2] = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        for (int size = 0; size < 2; size++) {
            Trial trial = cliff->prepare(SIZES[size]);
            take_turn(&trial, cliff->is_brief ? SIZES[size] : MEASURED_HITS, &costs[size]);
            trial_free(&trial);
            take_turn(&plain[size], MEASURED_HITS, &plain_costs[size]);
        }
    }
    printf("%-32s%9.2f%9.2f%9.2f\n", cliff->name, over(costs[0], plain_costs[0]),
           over(costs[1], plain_costs[1]), over(costs[1], costs[0]));
}

void cliffs_report(void) {
    puts("CPU time a hit, x a plain gas at cover 0.3");
    puts("Growth is the time a hit at 10 N over that at N: 1 is linear");
    printf("%-32s%9u%9u%9s\n", "balls", SIZES[0], SIZES[1], "growth");
    Trial plain[2] = {plain_gas(SIZES[0]), plain_gas(SIZES[1])};
    for (size_t i = 0; i < COUNT_OF(CLIFFS); i++) report_cliff(&CLIFFS[i], plain);
    trial_free(&plain[0]);
    trial_free(&plain[1]);
}
