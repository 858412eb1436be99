/* Workers that run jobs at their deadlines. No job waits for another beyond half a millisecond: if
 * every worker is busy then, the pool gains one, and the kernel shares out the cores. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/list.h"

typedef struct Workers Workers;

#define JOB_FINISHED (NEVER - 1)

/* Lives inside its owner. It runs on one worker at a time. */
typedef struct Job {
    /* Returns when to run again: a time, NEVER (until woken) or JOB_FINISHED. */
    uint64_t (*run)(struct Job *job);
    /* Called last, once the pool has let go of the job. */
    void (*finish)(struct Job *job);

    Link link; /* The rest is the pool's. */
    uint64_t due_ns, began_ns;
    bool running;
} Job;

Workers *workers_create(void);
/* One whose jobs do wait, in turn, for a few workers that yield to every other thread. */
Workers *workers_create_background(void);
/* Waits for every job to finish. */
void workers_destroy(Workers *workers);

/* Runs the job at once. */
void workers_add(Workers *workers, Job *job);
/* Runs the job at once or, if it is running, once more. Harmless after it has finished. */
void workers_wake(Workers *workers, Job *job);

/* For how long the oldest call of a job's `run` has not returned; 0 if none is running. */
uint64_t workers_longest_run_ns(Workers *workers);
