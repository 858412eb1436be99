/* A box of balls, advanced from one exactly solved event to the next.
 *
 * A ball's stored state changes only at its own events. Advancing and sampling never write a
 * sample back, so a run has the same bits however its time is cut into calls. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "physics/ball.h"

typedef struct World World;

typedef struct {
    double width, height;
    double restitution, wall_restitution;
    const BallDef *balls; /* Inside the box and apart, as placement_check() demands. */
    uint32_t count;
    const ClothDef *cloth; /* NULL for frictionless disks. */
    const Spin *spins;     /* For each ball on cloth, or NULL. */
} WorldDef;

/* Totals since time 0. */
typedef struct {
    uint64_t collisions, wall_hits;
    uint64_t safeguards;        /* Hits made elastic against endless collisions. */
    double wall_impulse;        /* The sum of the impulses' sizes, over all walls. */
    uint64_t drops, phase_ends; /* On cloth. */
} WorldStats;

/* Every event that has changed a ball. */
static inline uint64_t world_hits(WorldStats stats) {
    return stats.collisions + stats.wall_hits + stats.drops + stats.phase_ends;
}

#define WORLD_NO_LIMIT UINT64_MAX

typedef struct {
    double t;      /* Events at exactly `t` happen. */
    uint64_t hits; /* Stop before an event that would take world_hits() above this. */
    uint64_t work; /* Yield after about this many units, each the cost of one ordinary event. */
} WorldGoal;

typedef enum {
    WORLD_REACHED, /* At the goal's time, or stopped by its `hits`. */
    WORLD_YIELDED, /* Out of `work`; call again to go on. */
    WORLD_STUCK,   /* Time cannot pass: see world_stuck_ball(). */
} WorldStatus;

/* Copies `def`, at time 0. */
World *world_create(const WorldDef *def);
void world_destroy(World *world);

WorldStatus world_advance(World *world, WorldGoal goal);

/* After WORLD_YIELDED or WORLD_STUCK: the earliest goal time that takes in every event so far. It
 * is never after the goal that was given. */
double world_time(const World *world);
/* After WORLD_STUCK: a ball that is wedged. */
uint32_t world_stuck_ball(const World *world);

/* Fills `samples` in order of id. `t` is the goal last reached, or world_time() when stuck. */
void world_sample(const World *world, double t, BallSample *samples);
/* Likewise, for a world with cloth. */
void world_sample_spins(const World *world, double t, SpinSample *samples);
/* For a world with cloth: whether every ball is still; and if so, since when. */
bool world_is_at_rest(const World *world, double *since);
WorldStats world_stats(const World *world);

/* Applies to every impact from now on. */
void world_set_restitution(World *world, double restitution, double wall_restitution);

/* Throws away all that is derived from the stored states, and derives it again. The run goes on
 * with the same bits. */
void world_rebuild(World *world);

/* Gives a ball a new position and velocity at `t`, the time that world_sample() takes. The ball
 * must be clear of the others. A stuck world gets another chance. */
void world_launch(World *world, double t, uint32_t id, BallSample start);
/* The same on cloth. It takes a ball out of its pocket. */
void world_launch_spinning(World *world, double t, uint32_t id, BallSample start, Spin spin);

typedef struct {
    double t, impulse;
    uint32_t ball, other; /* Two balls, the lower id first; or a ball and a wall. */
    const char *wall;     /* "left", "right", "bottom" or "top"; NULL between balls. */
    bool dropped;         /* No impact: the ball fell into pocket `other`. */
} WorldImpact;

/* Has `observe` called after each impact, or nothing if it is NULL. */
void world_observe(World *world, void (*observe)(void *user, const WorldImpact *impact),
                   void *user);
/* Adds every change of motion to `log`, which it borrows; or to none, if that is NULL. Returns the
 * log that it had. */
MotionLog *world_track(World *world, MotionLog *log);
