/* The `motion` message: a key frame, or the changes of motion since an earlier message. */
#pragma once

#include "table/state.h"

typedef struct {
    double delay_ms; /* How far behind the server's clock viewers should draw. */
    size_t watching;
    bool without_balls;
} MotionStyle;

void wire_key_frame(Buffer *out, const State *state, MotionStyle style);
/* `states` are of one run, each following the one before it and each with its motions. */
void wire_motion(Buffer *out, State *const *states, size_t count, MotionStyle style);
/* Adds the members `t0` and `changes`, each after a comma, to a message that has been begun. */
void wire_add_changes(Buffer *out, const Setup *setup, double t0, const MotionLog *log);
