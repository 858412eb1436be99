/* Finds the next impact without comparing all pairs.
 *
 * Everything here is derived from the balls' stored states. A schedule made afresh at any moment
 * gives the same impacts as the one it replaces. */
#pragma once

#include "laws/cloth.h"
#include "physics/grid.h"

typedef struct Schedule Schedule;

/* Borrows `disks`, `box` and `cloth`, which is NULL for the law of disks. No impact may be
 * outstanding before `t`. `range` is the origin's, which bounds the rounding of positions. */
Schedule *schedule_create(const Disk *disks, uint32_t count, const Box *box, const Cloth *cloth,
                          double t, double range);
void schedule_destroy(Schedule *schedule);

typedef enum {
    SCHEDULE_IMPACT, /* `impact` is the next, and stays so until schedule_renew(). */
    SCHEDULE_CLEAR,  /* There is none up to and including `until`. */
    SCHEDULE_BUSY,   /* A little work was done; ask again. */
} ScheduleStatus;

ScheduleStatus schedule_next(Schedule *schedule, double until, Event *impact);
/* The balls of `impact` have been through it. */
void schedule_renew(Schedule *schedule, Event impact);
/* The origin has moved to the present. */
void schedule_restart(Schedule *schedule);

/* Work done so far, in ordinary events. */
uint64_t schedule_work(const Schedule *schedule);
/* The balls that may be touching ball `id` at `t`, the time of the latest impact. Only for the law
 * of disks. The list holds until the schedule is next used. */
Neighbours schedule_neighbours(Schedule *schedule, uint32_t id, double t);

/* Asks memory for what the coming events will read. It changes no result, only the waiting. */
enum { PREFETCH_BLOCKS = 8 };

/* Zeroed to begin with. */
typedef struct {
    const Prediction *reached;        /* How far into the queue hints have been given. */
    CellBlock sites[PREFETCH_BLOCKS]; /* A ring of those whose cells have been asked for, */
    uint32_t added, taken;            /* but not yet their balls. */
} Prefetcher;

/* To be called before each event, with queue_upcoming(). */
void prefetcher_advance(Prefetcher *prefetcher, const Grid *grid, const Disk *disks,
                        const Prediction *upcoming);
