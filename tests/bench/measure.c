#include "measure.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MIN_WARM_UP_HITS = 200000, MEASURED_HITS = 1500000 };

double measure_cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

double measure_resident_bytes(void) {
    malloc_trim(0);
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return NAN;
    char line[128];
    const char *second = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return second ? strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

void measure_run_hits(Trial *trial, uint64_t hits) {
    if (!trial->world) trial_start(trial);
    WorldGoal goal = {INFINITY, trial_hits(trial) + hits, WORLD_NO_LIMIT};
    if (world_advance(trial->world, goal) == WORLD_REACHED) return;
    fputs("the scene is stuck, so it cannot be timed\n", stderr);
    abort();
}

void measure_warm_up(Trial *trial) {
    uint32_t count = trial->def.count;
    measure_run_hits(trial, count > MIN_WARM_UP_HITS ? count : MIN_WARM_UP_HITS);
}

double measure_gas_rate(uint32_t count, double cover) {
    Trial trial = trial_gas(count, cover, 1);
    measure_warm_up(&trial);
    uint64_t before = world_stats(trial.world).collisions;
    double start = measure_cpu_seconds();
    measure_run_hits(&trial, MEASURED_HITS);
    double seconds = measure_cpu_seconds() - start;
    uint64_t collisions = world_stats(trial.world).collisions - before;
    trial_free(&trial);
    return (double)collisions / seconds;
}
