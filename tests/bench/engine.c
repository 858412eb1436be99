/* The engine's speed, memory and start, and its cost on hard scenes and in experiments.
 * Usage: ./run bench engine [gas | size | cliffs | experiments | N COVER] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cliffs.h"
#include "experiments.h"
#include "measure.h"

enum { MAX_BALLS = 1000000 };
static const double COVERS[] = {0.1, 0.3, 0.5, 0.7};

static void report_gas(void) {
    printf("Million collisions per CPU second, equal elastic disks\n%9s", "N \\ cover");
    for (size_t i = 0; i < COUNT_OF(COVERS); i++) printf("%8.1f", COVERS[i]);
    for (uint32_t count = 1000; count <= MAX_BALLS; count *= 10) {
        printf("\n%9u", count);
        for (size_t i = 0; i < COUNT_OF(COVERS); i++) {
            printf("%8.2f", measure_gas_rate(count, COVERS[i]) / 1e6);
        }
    }
    putchar('\n');
}

static void report_size(void) {
    double start = measure_cpu_seconds();
    Trial trial = trial_gas(MAX_BALLS, 0.3, 1);
    double placing = measure_cpu_seconds() - start;
    double bytes = measure_resident_bytes();
    start = measure_cpu_seconds();
    trial.world = world_create(&trial.def);
    measure_run_hits(&trial, 1);
    double starting = measure_cpu_seconds() - start;
    measure_warm_up(&trial);
    bytes = measure_resident_bytes() - bytes;
    trial_free(&trial);
    printf("A world of %d balls at cover 0.3\n", MAX_BALLS);
    printf("%9.0f resident bytes a ball after warm-up\n", bytes / MAX_BALLS);
    printf("%9.2f CPU s to the first hit, %.2f of them placing balls\n", placing + starting,
           placing);
}

static const struct {
    const char *name;
    void (*report)(void);
} PARTS[] = {{"gas", report_gas},
             {"size", report_size},
             {"cliffs", cliffs_report},
             {"experiments", experiments_report}};

/* All of them for a NULL name. False if there is none of that name. */
static bool report_parts(const char *name) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        if (name && strcmp(name, PARTS[i].name) != 0) continue;
        if (found) putchar('\n');
        PARTS[i].report();
        found = true;
    }
    return found;
}

static bool parse_within(const char *text, double least, double most, double *value) {
    char *end;
    *value = strtod(text, &end);
    return *end == '\0' && *value >= least && *value <= most;
}

static bool report_cell(const char *count_text, const char *cover_text) {
    double count, cover;
    if (!parse_within(count_text, 100, 1e7, &count)) return false;
    if (!parse_within(cover_text, 1e-6, 0.75, &cover)) return false;
    printf("%.3f\n", measure_gas_rate((uint32_t)count, cover) / 1e6);
    return true;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc <= 2 && report_parts(argv[1])) return 0;
    if (argc == 3 && report_cell(argv[1], argv[2])) return 0;
    fputs("usage: bench_engine [gas | size | cliffs | experiments | N COVER]\n"
          "N is from 100 to 1e7, and COVER from 1e-6 to 0.75\n",
          stderr);
    return 2;
}
