/* A sample of a table at one seq. A state never changes once it is shared, and it may outlive its
 * table. */
#pragma once

#include "scene/setup.h"

typedef struct {
    uint64_t seq, run, tick;
    uint64_t scene_revision; /* Rises whenever the scene message would differ. */
    uint64_t recorded_seq;   /* In a replay, the state's seq in the recording. Otherwise 0. */
    double t, dt;
    uint32_t count;
    bool running;
    char reason[200]; /* Why the table paused itself, or "". */
} TableStatus;

typedef struct {
    atomic_uint references;
    TableStatus status;
    int64_t at_ms;          /* When the state was due, in UTC, or 0 if no clock is involved. */
    uint64_t journaled_seq; /* The journal can repeat the states up to this one. */
    bool fast_forwarding;   /* A step or an advance will go on from it. */
    /* The changes of motion since the state `since_seq`, unless that is 0. */
    MotionLog changes;
    uint64_t since_seq;
    double since_t;
    bool only_ticked; /* No command has come since the state that was shown before it. */

    WorldStats stats;
    Setup *setup;
    uint64_t drops_at_start; /* The drops before its run began, which a rewind inherits. */
    BallSample balls[];      /* Under a law with spin, as many SpinSamples follow these. */
} State;

State *state_create(const TableStatus *status, Setup *setup, const World *world);
State *state_retain(State *state);
/* Accepts NULL. */
void state_release(State *state);

/* The state's size in bytes, not counting its changes. */
size_t state_size(const State *state);
/* Returns NULL under a law without spin. */
const SpinSample *state_spins(const State *state);
uint64_t state_hash(const State *state);

typedef struct {
    double energy; /* The kinetic energy, including that of spin. */
    double momentum_x, momentum_y;
} Totals;

Totals state_totals(const State *state);

/* How ball `id` is moving. */
Motion state_motion(const State *state, uint32_t id);
/* With more changes of motion than this, it is better to start again from a state. */
static inline size_t max_changes(const TableStatus *status) {
    return 2000 + 2 * (size_t)status->count;
}
