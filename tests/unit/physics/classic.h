/* The built-in scene `classic` as a server runs it, for runs that last a year. */
#pragma once

#include "trial.h"

enum { DAYS_A_YEAR = 365, SECONDS_A_DAY = 86400 };

typedef struct {
    Trial trial; /* Started, and sampled at tick 0. */
    double dt;
    uint64_t tick_hz;
} Classic;

/* The caller frees its trial. */
Classic classic_start(void);
/* Advances to that tick, and takes samples. */
WorldStatus classic_run(Classic *classic, uint64_t tick);
