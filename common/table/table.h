/* A simulation and its numbered states. It knows no clock: its owner says when to tick. The same
 * scene and the same calls give the same states. */
#pragma once

#include "table/state.h"

/* Where a step or an advance ends. */
typedef struct {
    bool active;
    uint64_t last_tick;
    double until; /* With no last tick, infinity means until all is still. */
} FastForward;

/* Where a tick ended, if not where `dt` alone would have put it. Such a tick can be repeated only
 * by one who is told this. */
typedef struct {
    double t;
    uint64_t hits; /* Collisions and wall hits so far: it may have ended within an instant. */
} Cut;

/* Others read this; only the files of this folder write it. */
typedef struct {
    TableStatus status;
    Setup *setup;
    World *world;
    uint32_t max_balls;
    double t0; /* Tick k after this time falls at t0 + k * dt. */
    uint64_t k;
    bool in_tick; /* A tick has begun and not ended: the world is ahead of `status`. */
    bool stuck;
    bool was_cut;       /* The last tick ended early: see table_last_cut(). */
    uint64_t hit_limit; /* The owner's to set: no tick goes on, or ends, with so many hits. */
    FastForward fast_forward;
    uint64_t drops_at_start; /* As in State. */
} Table;

/* The first state of the first run. `seed` is used if the scene asks for a random one. */
Table *table_create(const Scene *scene, uint32_t seed, uint32_t max_balls, bool running,
                    Error *error);
/* Accepts NULL. */
void table_destroy(Table *table);

/* Works on the next tick for about `work` events, and says whether the tick has ended. A table that
 * cannot advance ends it early, pauses, and says why in its status. */
bool table_tick(Table *table, uint64_t work);
/* Ends the tick in progress where it has got to. */
void table_cut_tick(Table *table);
Cut table_last_cut(const Table *table);
/* Whether the next tick could have ended at `cut`: neither in the past, nor beyond its `dt`. */
bool table_cut_fits(const Table *table, Cut cut);
/* As table_tick(), for a tick that once ended at `cut`. */
bool table_repeat_cut(Table *table, Cut cut, uint64_t work);
/* Whether it has been at rest for as long as its scene asks, before starting again. */
bool table_is_due_to_restart(const Table *table);
/* Abandons a step or an advance, between ticks. */
void table_end_fast_forward(Table *table);

/* Samples the table, between ticks. */
State *table_state(const Table *table);
