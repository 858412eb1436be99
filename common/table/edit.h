/* Plans the changes that a run goes on from: `edit` and `piston`. Each samples the balls, alters
 * them and the setup, and continues the world from there.
 *
 * The journal stores only the command, so the arithmetic and the random draws here are frozen like
 * a law's. They depend on the seed, `t` and the balls, and never on `seq` or `tick`. */
#pragma once

#include "table/change.h"

/* The keys that `edit` takes. */
#define EDIT_KEYS                                                                                  \
    (LIVE_KEYS | KEY_BIT(KEY_NAME) | KEY_BIT(KEY_DESCRIPTION) | KEY_BIT(KEY_N) |                   \
     KEY_BIT(KEY_TEMPERATURE) | KEY_BIT(KEY_OBSTACLES) | KEY_BIT(KEY_GRAVITY) |                    \
     KEY_BIT(KEY_WALL_TEMPERATURE))

/* Each fills in a part of `change`, which the caller discards on failure. */

/* Lays `keys`, which must be among EDIT_KEYS, over the table's scene. */
bool edit_plan(const Table *table, const Scene *keys, Change *change, Error *error);
/* Starts the right wall towards `width` from where it is, in place of any earlier stroke. */
bool edit_plan_piston(const Table *table, double width, double speed, Change *change, Error *error);
