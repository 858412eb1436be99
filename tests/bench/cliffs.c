#include "cliffs.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "measure.h"

enum { FEW_BALLS = 10000, MANY_BALLS = 10 * FEW_BALLS, MEASURED_HITS = 200000 };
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
    trial.def.restitution = 0.5;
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

static const Cliff PLAIN = {"plain gas", plain_gas, false};
static const Cliff CLIFFS[] = {
    {"brownian, radii 40-fold apart", brownian, false},
    {"a cooling gas, clustered", clustered, false},
    {"a table 4 balls wide", thin, false},
    {"cover 0.01", sparse, false},
    {"cover 0.001", nearly_empty, false},
    {"one fast ball, the rest at rest", one_fast, true},
};

static double seconds_a_hit(const Cliff *cliff, uint32_t count) {
    Trial trial = cliff->prepare(count);
    uint64_t before = trial_hits(&trial);
    double start = measure_cpu_seconds();
    measure_run_hits(&trial, cliff->is_brief ? count : MEASURED_HITS);
    double seconds = (measure_cpu_seconds() - start) / (double)(trial_hits(&trial) - before);
    trial_free(&trial);
    return seconds;
}

void cliffs_report(void) {
    puts("CPU time a hit, x a plain gas at cover 0.3 (target: at most 5)");
    puts("Growth is the time a hit at 10 N over that at N: 1 is linear");
    printf("%-32s%9d%9d%9s\n", "balls", FEW_BALLS, MANY_BALLS, "growth");
    double plain_few = seconds_a_hit(&PLAIN, FEW_BALLS);
    double plain_many = seconds_a_hit(&PLAIN, MANY_BALLS);
    printf("%-32s%9.2f%9.2f%9.2f\n", PLAIN.name, 1.0, 1.0, plain_many / plain_few);
    for (size_t i = 0; i < COUNT_OF(CLIFFS); i++) {
        double few = seconds_a_hit(&CLIFFS[i], FEW_BALLS);
        double many = seconds_a_hit(&CLIFFS[i], MANY_BALLS);
        printf("%-32s%9.2f%9.2f%9.2f\n", CLIFFS[i].name, few / plain_few, many / plain_many,
               many / few);
    }
}
