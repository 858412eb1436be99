/* Whether the engine slows with age: the last day of a year of `classic` against the first.
 * Usage: ./run bench year */
#include <stdio.h>

#include "measure.h"
#include "unit/physics/classic.h"

enum { TURNS = 240 };

typedef struct {
    Classic classic;
    uint64_t tick, hits;
    double seconds;
} Day;

/* After so many whole days. Ticks change nothing, so those days are run without them. */
static Day day_after(uint64_t days) {
    Day day = {.classic = classic_start()};
    day.tick = days * SECONDS_A_DAY * day.classic.tick_hz;
    classic_run(&day.classic, day.tick);
    return day;
}

static void take_turn(Day *day) {
    uint64_t last = day->tick + SECONDS_A_DAY * day->classic.tick_hz / TURNS;
    uint64_t hits = trial_hits(&day->classic.trial);
    double start = measure_cpu_seconds();
    while (day->tick < last) classic_run(&day->classic, ++day->tick);
    day->seconds += measure_cpu_seconds() - start;
    day->hits += trial_hits(&day->classic.trial) - hits;
}

int main(void) {
    Day first = day_after(0), last = day_after(DAYS_A_YEAR - 1);
    /* In turns, so that the machine's other work weighs on both alike. */
    for (int turn = 0; turn < TURNS; turn++) {
        take_turn(&first);
        take_turn(&last);
    }
    printf("A day of classic, with every tick sampled\n");
    printf("first day: %.3f CPU s, %ju hits\n", first.seconds, (uintmax_t)first.hits);
    printf(" last day: %.3f CPU s, %ju hits\n", last.seconds, (uintmax_t)last.hits);
    printf("last / first: %.2f\n", last.seconds / first.seconds);
    trial_free(&first.classic.trial);
    trial_free(&last.classic.trial);
    return 0;
}
