/* What the cloth model adds to messages. */
#pragma once

#include "table/state.h"

/* Parts of a message: members, each after a comma. */
void wire_add_outline(Buffer *out, const Setup *setup);
/* `digits` is 0 for all of them. */
void wire_add_spin(Buffer *out, Spin spin, int digits);

void wire_pocket(Buffer *out, uint64_t run, double t, uint32_t ball, uint32_t pocket);
/* The `pocket` message for the run's drop number `drop`. Returns false, and adds nothing, if that
 * ball is no longer in its pocket. */
bool wire_drop(Buffer *out, const State *state, uint64_t drop);
