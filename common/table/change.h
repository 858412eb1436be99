/* What a command does to a table, in two steps. Planning can fail and touches nothing, so it may
 * happen in the middle of a tick; applying cannot fail. */
#pragma once

#include "table/command.h"
#include "table/table.h"

typedef struct {
    bool running;
    const char *reason; /* If the server itself pauses the table, why. Borrowed. */
    Table *run;         /* If a new run begins, its start. */
    Setup *setup;       /* If the scene changes within the run. */
    uint64_t ticks;     /* If a step begins. */
    double until;       /* If an advance begins; else 0. */
    bool launches;      /* If `ball` is to go on from `start`. */
    uint32_t ball;
    BallSample start;
    Spin spin;
} Change;

/* On success the caller applies or discards `change`. A plan made in the middle of a tick is only a
 * forecast, unless it changes the scene: plan again once the tick is cut. */
bool change_plan(const Table *table, const Command *command, Change *change, Error *error);
/* A new run that goes on from `past`, which it takes. This is how a `rewind` is planned. */
bool change_plan_rewind(const Table *table, Table *past, Change *change, Error *error);
/* The table as it will be, but for the balls of a change within the run. It borrows from both. */
Table change_preview(const Table *table, const Change *change);
/* Whether applying it would do nothing. */
bool change_is_empty(const Table *table, const Change *change);

/* Between ticks. A step or an advance only sets the table's fast-forward going, and its first tick
 * shows the table paused; any other change that is not empty makes one state. */
void change_apply(Table *table, Change *change);
void change_discard(Change *change);
