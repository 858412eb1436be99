/* A simulation and its numbered states. It knows no clock: its owner says when to tick. The same
 * scene and the same calls give the same states. */
#pragma once

#include "table/state.h"

/* Where a step or an advance ends. */
typedef struct {
    bool active;
    uint64_t last_tick;
    double until;
} Sprint;

/* Others read this; only table.c and change.c write it. */
typedef struct {
    TableStatus status;
    Setup *setup;
    World *world;
    uint32_t max_balls;
    double t0; /* Tick k after this time falls at t0 + k * dt. */
    uint64_t k;
    bool in_tick; /* A tick has begun and not ended: the world is ahead of `status`. */
    bool stuck;
    Sprint sprint;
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
/* Abandons a step or an advance, between ticks. */
void table_end_sprint(Table *table);

/* Samples the table, between ticks. */
State *table_state(const Table *table);
