/* What must hold of a table, whatever it has been given. Each of these aborts if it does not. */
#pragma once

#include "fuzz.h"
#include "table/table.h"

/* One tick, which is cut if it takes more than `work`. Says whether it ran its course. */
bool laws_tick(Table *table, uint64_t work);

/* Whether some ball goes more than a rounding error within the last digit of `t`. */
bool laws_is_blurred(const Table *table);
/* Every number is finite, and the balls are on the table, apart, and clear of the obstacles.
 * Returns their kinetic energy. */
double laws_require_sound(const Table *table);

typedef struct {
    bool applies; /* Only an experiment keeps the totals. */
    uint64_t run;
    double sum;  /* The balls' energy, less all that the totals say they were given. */
    double size; /* The size of the terms, which sets the rounding of the sum. */
} EnergyBalance;

EnergyBalance laws_energy_balance(const Table *table);
/* Within one run of an experiment, the totals account for every change in energy. */
void laws_require_first_law(const Table *table, EnergyBalance before);

/* Its scene, state, key frame and snapshot are JSON. */
void laws_require_messages(const Table *table);
/* A copy by way of a checkpoint, which must have the same bits. */
Table *laws_restored(const Table *table);
void laws_require_same(const Table *a, const Table *b, const char *what);
