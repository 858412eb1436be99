/* Workers that run jobs at their deadlines. A job never waits for another: when one is due and
 * every worker is busy, the pool gains a worker, and the kernel shares out the cores. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/list.h"

typedef struct Pool Pool;

#define JOB_FINISHED (NEVER - 1)

/* Lives inside its owner. It runs on one worker at a time. */
typedef struct Job {
    /* Returns when to run again: a time, NEVER (until woken) or JOB_FINISHED. */
    uint64_t (*run)(struct Job *job);
    /* Called last, once the pool has let go of the job. */
    void (*finish)(struct Job *job);

    Link link; /* The rest is the pool's. */
    uint64_t due_ns;
    bool running;
} Job;

Pool *pool_create(void);
/* Waits for every job to finish. */
void pool_destroy(Pool *pool);

/* Runs the job at once. */
void pool_add(Pool *pool, Job *job);
/* Runs the job at once or, if it is running, once more. Harmless after it has finished. */
void pool_wake(Pool *pool, Job *job);
