/* What must hold of a table, whatever it has been given. Each of these aborts if it does not. */
#pragma once

#include "fuzz.h"
#include "table/table.h"

/* One tick, which is cut if it takes more than `work`. Says whether it ran its course. */
bool laws_tick(Table *table, uint64_t work);

/* Whether some ball goes more than a rounding error within the last digit of `t`. */
bool laws_is_blurred(const Table *table);
/* Every number is finite, and the balls are on the table and apart. Returns their energy. */
double laws_require_sound(const Table *table);
/* Its scene, state, key frame and snapshot are JSON. */
void laws_require_messages(const Table *table);
/* A copy by way of a checkpoint, which must have the same bits. */
Table *laws_restored(const Table *table);
void laws_require_same(const Table *a, const Table *b, const char *what);
