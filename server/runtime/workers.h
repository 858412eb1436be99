/* A pool of worker threads that runs jobs at their deadlines, and the mailbox through which their
 * results reach the network thread. No job waits more than half a millisecond for another: if every
 * worker is still busy by then, the pool starts one more, and the kernel shares out the cores. Only
 * when the pool may start no more do jobs take turns. */
#pragma once

#include <stdbool.h>
#include <uv.h>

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
    /* A pool runs only one such job at a time, so that they cannot occupy all of its workers. */
    bool serial;

    Link link; /* The fields from here on are private to the pool. */
    uint64_t due_ns;
    bool running;
    clockid_t cpu_clock;   /* The CPU clock of the worker that is running the job. */
    uint64_t began_cpu_ns; /* That clock's reading when this run began. */
    uint64_t progress_ns, progress_cpu_ns; /* When the run was last seen to be computing. */
} Job;

/* Keeps what threads reserve within the process's resource limits. Call it before any starts. */
void workers_limit_arenas(void);

Workers *workers_create(void);
/* Creates a pool with only a few workers, at low priority. Its jobs do wait for each other. */
Workers *workers_create_background(void);
/* Waits for every job to finish. */
void workers_destroy(Workers *workers);

/* Adds the job to the pool, and runs it at once. */
void workers_add(Workers *workers, Job *job);
/* Runs the job at once or, if it is running now, once more. It does nothing to a finished job. */
void workers_wake(Workers *workers, Job *job);

/* Returns how long the current call of a job's `run` has gone without progress, or 0 if there is no
 * call. Computing counts as progress until the call has used `max_cpu_ns`, beyond which it is taken
 * for an endless loop. Waiting, as for a disk, never counts. */
uint64_t workers_job_stuck_ns(Workers *workers, Job *job, uint64_t max_cpu_ns);
/* Returns the longest such time of any job. */
uint64_t workers_stuck_ns(Workers *workers, uint64_t max_cpu_ns);

/* Returns far more CPU time than any single call needs for a table of `max_balls` balls. */
static inline uint64_t workers_max_cpu_ns(uint64_t max_balls) {
    return 60 * NS_PER_S + max_balls * (60 * NS_PER_S / 1000000);
}

/* A callback is embedded in the struct that it acts on, which `run` finds with CONTAINER_OF. */
typedef struct Callback {
    Link link;
    void (*run)(struct Callback *callback);
} Callback;

/* The queue through which other threads run callbacks on the network thread. */
typedef struct {
    uv_mutex_t lock;
    List callbacks;
    uv_rwlock_t wakeup_lock; /* Guards `wakeup` and `reader`. Posting takes it for reading. */
    void (*wakeup)(void *reader);
    void *reader;
} Mailbox;

void mailbox_init(Mailbox *mailbox);
void mailbox_destroy(Mailbox *mailbox);
/* Sets the function, or NULL, that a posting thread calls to wake the mailbox's reader. */
void mailbox_set_wakeup(Mailbox *mailbox, void (*wakeup)(void *reader), void *reader);

/* Any thread may post. A callback must not be posted again until it has started to run. */
void mailbox_post(Mailbox *mailbox, Callback *callback);
/* Runs the callbacks that are waiting now, in the order in which they were posted. */
void mailbox_run_all(Mailbox *mailbox);

/* Work that is too slow for the network thread. It is embedded in its owner, which sets the two
 * functions. */
typedef struct AsyncWork {
    void (*work)(struct AsyncWork *work); /* Runs on a worker thread. */
    void (*done)(struct AsyncWork *work); /* Runs afterwards, on the network thread. */
    bool serial;                          /* As in Job. */

    Job job;
    Callback callback;
    Mailbox *mailbox;
} AsyncWork;

void async_work_start(Mailbox *mailbox, Workers *workers, AsyncWork *work);
