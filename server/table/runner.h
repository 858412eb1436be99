/* Drives one table on the pool: ticks it on schedule, applies its commands in order between ticks,
 * has them journaled, and hands on its states. Only the runner's job touches the table. */
#pragma once

#include "server/runtime/services.h"
#include "server/table/meter.h"
#include "server/table/request.h"
#include "server/table/ticker.h"
#include "table/table.h"

/* Whatever stands in for a runner keeps these times too. */
/* How long a tick, a step, an advance or a seek may keep a command waiting. */
#define RUNNER_PATIENCE_NS (100 * NS_PER_MS)
/* How long the job works before it looks for commands. */
#define RUNNER_SLICE_NS NS_PER_MS
/* How often viewers are shown a step or an advance in progress. */
#define RUNNER_SHOW_NS (16 * NS_PER_MS)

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
Runner *runner_start(const Services *services, const TableRecord *record, Table *table,
                     RunnerHooks hooks);
/* Asks it to stop, refusing whatever commands are waiting. Submit none afterwards. */
void runner_stop(Runner *runner);
void runner_destroy(Runner *runner);

/* Takes `request`, and posts it to the mailbox once it is answered. */
void runner_submit(Runner *runner, Request *request);
