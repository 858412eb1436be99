/* A place on a tape, and the table that viewers see there. That table has the recording's balls,
 * tick and t, but a seq and a run of its own, which only rise. It knows no clock. */
#pragma once

#include "server/table/loaded_recording.h"

/* Others read this; only playhead.c writes it. */
typedef struct {
    const LoadedRecording *recording;
    TableStatus status; /* As viewers see it. */
    Setup *setup;       /* Likewise. */
    double tick_hz;     /* In place of the recorded rate, unless 0. */
    State *recorded;    /* The present state. The cursor may be part of the way to the next. */
    Cursor cursor;
    Cursor seeker; /* On its way to `target`. */
    uint64_t target;
    bool at_rest;
    uint64_t drops_at_start; /* Of the run as it is played, which each jump begins anew. */
} Playhead;

/* At the start of the tape. Call playhead_clear() whatever the result. */
bool playhead_init(Playhead *playhead, const LoadedRecording *recording, bool running,
                   Error *error);
void playhead_clear(Playhead *playhead);

bool playhead_at_end(const Playhead *playhead);
/* Works briefly on the next state. It must not be at the end. */
ReplayStatus playhead_step(Playhead *playhead, Error *error);

/* Works briefly on reaching `seq`, which the tape must have. Nothing changes until it arrives, and
 * then a new run begins. */
ReplayStatus playhead_seek(Playhead *playhead, uint64_t seq, Error *error);

/* Each of these makes a new state, if it changes anything. `reason` may be "". */
void playhead_set_running(Playhead *playhead, bool running, const char *reason);
void playhead_set_tick_hz(Playhead *playhead, double tick_hz);

/* Reads the speed from the keys of a `set`: 0 if tick_hz is null, which asks for the recorded rate.
 * Leaves `tick_hz` alone if it is not given, and fails if any other key is. */
bool playhead_read_speed(const Scene *keys, double *tick_hz, Error *error);

State *playhead_state(const Playhead *playhead);
