/* What a command does to a table, in two steps. Planning can fail and touches nothing, so it may
 * happen in the middle of a tick; applying cannot fail. */
#pragma once

#include "table/command.h"
#include "table/table.h"

typedef struct {
    bool running;
    Setup *setup;   /* If the scene changes. */
    World *world;   /* If a new run begins. */
    uint64_t ticks; /* If a step begins. */
    double until;   /* If an advance begins; else 0. */
    bool launches;  /* If `ball` is to go on from `start`. */
    uint32_t ball;
    BallSample start;
} Change;

/* On success the caller applies or discards `change`. A plan made in the middle of a tick is only a
 * forecast, unless it changes the scene: plan again once the tick is cut. */
bool change_plan(const Table *table, const Command *command, Change *change, Error *error);
/* Whether applying it would do nothing. */
bool change_is_empty(const Table *table, const Change *change);

/* Between ticks. A step or an advance only sets the table's sprint going, and its first tick shows
 * the table paused; any other change that is not empty makes one state. */
void change_apply(Table *table, Change *change);
void change_discard(Change *change);
