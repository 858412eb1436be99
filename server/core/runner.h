/* Drives one table on the pool: ticks it on schedule, applies its commands in order between ticks,
 * has them journaled, and hands on its states. Only the runner's job touches the table. */
#pragma once

#include "core/meter.h"
#include "core/request.h"
#include "core/services.h"
#include "core/ticker.h"
#include "table/table.h"

typedef struct Runner Runner;

/* Called on a worker. */
typedef struct {
    void *owner;
    void (*state)(void *owner, State *state); /* Hands over one reference. */
    void (*pace)(void *owner, Pace pace);
    void (*stopped)(void *owner); /* The last call; the runner may be destroyed from then on. */
    Meter *meter;                 /* Kept up until then. */
    const atomic_uint *followers; /* Of the motion feed. */
    Claim *memory; /* The table's footprint. It too is kept up until the last call. */
} RunnerHooks;

/* Takes `table`, which is as far as the ledger's lease allows. */
Runner *runner_start(const Services *services, const Ledger *ledger, Table *table,
                     RunnerHooks hooks);
/* Asks it to stop, refusing whatever commands are waiting. Submit none afterwards. */
void runner_stop(Runner *runner);
void runner_destroy(Runner *runner);

/* Takes `request`, and posts it to the mailbox once it is answered. */
void runner_submit(Runner *runner, Request *request);
