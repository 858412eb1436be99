/* A pool of worker threads that runs jobs at their deadlines. No job waits more than half a
 * millisecond for another: if every worker is still busy by then, the pool starts one more, and the
 * kernel shares out the cores. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/list.h"

typedef struct Workers Workers;

#define JOB_FINISHED (NEVER - 1)

/* A job is embedded in its owner, which sets the two functions. One worker at a time runs it. */
typedef struct Job {
    /* Returns when to run again: a time, NEVER (until woken) or JOB_FINISHED. */
    uint64_t (*run)(struct Job *job);
    /* Called once at the end, after the pool has removed the job. */
    void (*finish)(struct Job *job);

    Link link; /* The fields from here on are private to the pool. */
    uint64_t due_ns, began_ns;
    bool running;
} Job;

Workers *workers_create(void);
/* Creates a pool with only a few workers, at low priority. Its jobs do wait for each other. */
Workers *workers_create_background(void);
/* Waits for every job to finish. */
void workers_destroy(Workers *workers);

/* Adds the job to the pool, and runs it at once. */
void workers_add(Workers *workers, Job *job);
/* Runs the job at once or, if it is running now, once more. It does nothing to a finished job. */
void workers_wake(Workers *workers, Job *job);

/* Returns how long the oldest unfinished call of a job's `run` has lasted, or 0 if there is
 * none. */
uint64_t workers_longest_run_ns(Workers *workers);
