/* States and events as tidy CSV, with exact numbers. No cell holds a user's text, so none needs
 * quotes and none can be a formula. */
#pragma once

#include "table/table.h"

void csv_add_state_header(Buffer *out, bool with_spin);
/* Adds a row for each ball. */
void csv_add_state(Buffer *out, const State *state);
/* Adds the cells that end a ball's row under a law with spin, each after a comma. */
void csv_add_spin(Buffer *out, Spin spin);

void csv_add_event_header(Buffer *out);
void csv_add_event(Buffer *out, const WorldEvent *event);
