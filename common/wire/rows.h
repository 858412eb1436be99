/* States as tidy CSV: a row for each ball of each state, with exact numbers. No cell holds a user's
 * text, so none needs quotes and none can be a formula. */
#pragma once

#include "table/state.h"

void rows_add_header(Buffer *out);
void rows_add_state(Buffer *out, const State *state);
