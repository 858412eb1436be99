/* The members that `state` and `motion` messages have in common. Each comes after a comma. */
#pragma once

#include "table/table.h"

/* The significant digits of a velocity or a total, in a message that is not exact. */
enum { VELOCITY_DIGITS = 7 };

void status_write(Buffer *out, const TableStatus *status);
/* Writes `stats`, after an experiment's `width` and `piston`. `digits` is the number of significant
 * digits in the stats, or 0 for exact numbers. */
void status_write_physics(Buffer *out, const State *state, int digits);
