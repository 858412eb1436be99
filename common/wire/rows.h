/* States as tidy CSV: a row for each ball of each state, with exact numbers. No cell holds a user's
 * text, so none needs quotes and none can be a formula. */
#pragma once

#include "table/state.h"

void rows_add_header(Buffer *out, bool on_cloth);
/* The cells that end a row on cloth, each after a comma. */
void rows_add_spin(Buffer *out, Spin spin);
void rows_add_state(Buffer *out, const State *state);
