/* A change to a table, made in two steps. Planning can fail and touches nothing, so it may happen
 * in the middle of a tick. Applying cannot fail. command.c plans each command through these. */
#pragma once

#include "table/table.h"

typedef struct {
    bool running;
    const char *reason; /* Why the server itself pauses the table, or NULL. It is borrowed. */
    Table *run;         /* The start of a new run, or NULL if the run goes on. */
    Setup *setup;       /* The new setup if the scene changes within the run, or NULL. */
    World *world;       /* The world with which the run goes on under `setup`, or NULL. */
    bool is_forecast;   /* It needs a world, which cannot be made until the tick has ended. */
    Warnings warnings;  /* They are for the sender of the command. */
    uint64_t ticks;     /* The length of a step that begins, or 0. */
    double until;       /* The end of an advance that begins, or 0. */
    bool launches;      /* Whether `ball` is to go on from `start` with `spin`. */
    uint32_t ball;
    BallSample start;
    Spin spin;
} Change;

/* Each of the next five fills in a part of `change`, which the caller discards on failure. */

/* Plans a new run of `scene`. `seed` is used if the scene asks for a random one. */
bool change_plan_run(const Table *table, const Scene *scene, uint32_t seed, Change *change,
                     Error *error);
/* Lays `keys` over the table's scene. A new run begins if `restart` is set, or if a key changes
 * that is not one of LIVE_KEYS. Any `width` is such a change once the piston has moved. */
bool change_plan_merge(const Table *table, const Scene *keys, uint32_t seed, bool restart,
                       Change *change, Error *error);
/* An infinite `until` means until every ball is at rest. */
bool change_plan_advance(const Table *table, double until, Change *change, Error *error);
bool change_plan_shot(const Table *table, uint32_t ball, Shot shot, Change *change, Error *error);
bool change_plan_place(const Table *table, uint32_t ball, double x, double y, Change *change,
                       Error *error);

/* Fails if there is no such ball, or if the shot has spin and the law has none. */
bool change_check_shot(const Setup *setup, uint32_t ball, Shot shot, Error *error);

/* A tick that is cut ends at a `t` that is rounded up, perhaps past hits that are still to come.
 * This fails if that has carried a ball off the table, so that no run can go on from the state. The
 * ball `exempt`, which may be NO_CONTACT, is not checked. */
bool change_check_on_table(const State *state, uint32_t exempt, Error *error);

/* Plans a whole `rewind`: a new run that goes on from `past`, which it takes. */
bool change_plan_rewind(const Table *table, Table *past, Change *change, Error *error);

/* The table as it will be after the change, except that a launched ball is not yet moved. The
 * result borrows from both arguments. */
Table change_preview(const Table *table, const Change *change);
/* Whether applying the change would do nothing. */
bool change_is_empty(const Table *table, const Change *change);
/* Call this between ticks. A step or an advance only starts the table's fast-forward, whose first
 * tick shows the table paused. Any other change that is not empty makes one new state. */
void change_apply(Table *table, Change *change);
void change_discard(Change *change);

enum { PREVIEW_MAX_BALLS = 2000, PREVIEW_MAX_EVENTS = 1000 };

typedef struct {
    MotionLog log; /* The shot itself comes first. The caller frees the motions. */
    bool at_rest;  /* If not, the preview stopped after PREVIEW_MAX_EVENTS. */
} Preview;

/* Finds where a shot would go, by running it on a copy of the table. */
bool preview_shot(const Table *table, uint32_t ball, Shot shot, Preview *preview, Error *error);
