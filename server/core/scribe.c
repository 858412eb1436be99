#include "core/scribe.h"

#include <math.h>

/* A lease covers this long of running, or so many ticks of a step or an advance. */
enum { LEASE_SECONDS = 4, FAST_FORWARD_TICKS = 2000000, TICKS_TO_REST = 2000 };
/* And about the hits that a restart can compute in a few seconds. */
enum { LEASE_HITS = 2000000, LEASE_HITS_PER_BALL = 16 };
/* A checkpoint is due after this much work, counted in ticks and hits; or after this long. */
enum { CHECKPOINT_WORK = 50000, CHECKPOINT_WORK_PER_BALL = 50, CHECKPOINT_MS = 600000 };
enum { COMMAND_WORK = 100 };
/* The journal is told the time when its own reckoning is this far out. */
enum { CLOCK_ERROR_MS = 1000 };
enum { RETRY_MS = 500 };

static uint64_t hits_of(const Table *table) { return world_hits(world_stats(table->world)); }

static uint64_t ticks_ahead(const Table *table) {
    const TableStatus *status = &table->status;
    const FastForward *fast_forward = &table->fast_forward;
    if (fast_forward->active) {
        if (!fast_forward->last_tick && isinf(fast_forward->until)) return TICKS_TO_REST;
        double left = fast_forward->last_tick ? (double)(fast_forward->last_tick - status->tick)
                                              : (fast_forward->until - status->t) / status->dt;
        return (uint64_t)fmax(1, fmin(left, FAST_FORWARD_TICKS));
    }
    if (!status->running) return 0;
    return (uint64_t)fmax(2, LEASE_SECONDS * scene_number(&table->setup->scene, KEY_TICK_HZ));
}

static uint64_t hits_ahead(const Table *table) {
    return LEASE_HITS + (uint64_t)LEASE_HITS_PER_BALL * table->status.count;
}

static Lease lease_for(const Table *table) {
    return (Lease){table->status.seq + ticks_ahead(table), hits_of(table) + hits_ahead(table),
                   false};
}

static void mark_checkpoint(Scribe *scribe, const Table *table, int64_t at_ms) {
    scribe->checkpoint.seq = table->status.seq;
    scribe->checkpoint.hits = hits_of(table);
    scribe->checkpoint.commands = 0;
    scribe->checkpoint.at_ms = at_ms;
}

void scribe_init(Scribe *scribe, Archive *archive, const Ledger *ledger, const Table *table,
                 int64_t at_ms) {
    /* The anchor starts far out, so that the first tick notes the time. */
    *scribe = (Scribe){.archive = archive, .ledger = *ledger, .anchor = {table->status.seq, 0}};
    uv_sem_init(&scribe->deposit.done, 0);
    mark_checkpoint(scribe, table, at_ms);
}

static void deposit(Scribe *scribe, List entries, Lease lease) {
    scribe->deposit.write =
        (JournalWrite){.id = scribe->ledger.id, .entries = entries, .lease = lease};
    scribe->in_flight = true;
    archive_deposit(scribe->archive, &scribe->deposit);
}

/* Takes the outcome of a write in the background, which holds nothing that cannot be done without.
 */
static void collect(Scribe *scribe, bool wait) {
    if (!scribe->in_flight) return;
    if (wait) uv_sem_wait(&scribe->deposit.done);
    if (!wait && uv_sem_trywait(&scribe->deposit.done) != 0) return;
    scribe->in_flight = false;
    if (scribe->deposit.ok) scribe->ledger.lease = scribe->deposit.write.lease;
    entries_clear(&scribe->deposit.write.entries);
}

/* `entries` is emptied only if it is written. */
static bool write_now(Scribe *scribe, List *entries, Lease lease, Error *error) {
    collect(scribe, true);
    deposit(scribe, *entries, lease);
    uv_sem_wait(&scribe->deposit.done);
    scribe->in_flight = false;
    if (!scribe->deposit.ok) {
        *error = scribe->deposit.error;
        return false;
    }
    scribe->ledger.lease = lease;
    entries_clear(entries);
    return true;
}

void scribe_close(Scribe *scribe, const Table *table) {
    if (!table->in_tick && table->status.seq > scribe->checkpoint.seq) {
        entry_add_checkpoint(&scribe->unsaved, ENTRY_CHECKPOINT, table,
                             anchor_predict(scribe->anchor, table));
    }
    Error unused; /* The old lease then stands, as after a crash. */
    write_now(scribe, &scribe->unsaved, (Lease){table->status.seq, lease_for(table).hits, true},
              &unused);
    entries_clear(&scribe->unsaved);
    uv_sem_destroy(&scribe->deposit.done);
}

bool scribe_commit(Scribe *scribe, const Table *table, const Command *command, const Change *change,
                   const char *sender, int64_t at_ms, Error *error) {
    List entries = {0};
    entry_add_command(&entries, table, command, change, sender, at_ms);
    Table next = change_preview(table, change);
    bool ok = write_now(scribe, &entries, lease_for(&next), error);
    entries_clear(&entries);
    if (!ok) return false;
    scribe->anchor = (Anchor){table->status.seq + 1, at_ms};
    scribe->checkpoint.commands++;
    if (change->run) mark_checkpoint(scribe, &next, at_ms);
    return true;
}

static bool needs_checkpoint(const Scribe *scribe, const Table *table, int64_t at_ms) {
    uint64_t count = table->status.count;
    uint64_t work = (table->status.seq - scribe->checkpoint.seq) +
                    (hits_of(table) - scribe->checkpoint.hits) +
                    scribe->checkpoint.commands * (COMMAND_WORK + count);
    return work >= CHECKPOINT_WORK + CHECKPOINT_WORK_PER_BALL * count ||
           at_ms >= scribe->checkpoint.at_ms + CHECKPOINT_MS;
}

static bool needs_lease(const Scribe *scribe, const Table *table) {
    const Lease *lease = &scribe->ledger.lease;
    return lease->seq - table->status.seq < ticks_ahead(table) * 3 / 4 ||
           lease->hits < hits_of(table) + hits_ahead(table) / 2;
}

void scribe_note_state(Scribe *scribe, const Table *table, bool ticked, int64_t at_ms) {
    if (ticked && (table->was_cut || hits_of(table) >= scribe->ledger.lease.hits)) {
        if (table->was_cut) entry_add_cut(&scribe->unsaved, table, at_ms);
        entry_add(&scribe->unsaved, ENTRY_CLOCK, table->status.seq, at_ms);
        if (needs_checkpoint(scribe, table, at_ms)) {
            entry_add_checkpoint(&scribe->unsaved, ENTRY_CHECKPOINT, table, at_ms);
            mark_checkpoint(scribe, table, at_ms);
        }
        scribe->anchor = (Anchor){table->status.seq, at_ms};
        return;
    }
    /* At full speed the table waits for the disk, or its checkpoints would be too far apart. */
    bool checkpoint = needs_checkpoint(scribe, table, at_ms), was_in_flight = scribe->in_flight;
    collect(scribe, checkpoint && table->fast_forward.active);
    if (was_in_flight && !scribe->in_flight && !scribe->deposit.ok)
        scribe->rest_until_ms = at_ms + RETRY_MS;
    if (scribe->in_flight || at_ms < scribe->rest_until_ms) return;

    List entries = {0};
    if (llabs(anchor_predict(scribe->anchor, table) - at_ms) > CLOCK_ERROR_MS) {
        entry_add(&entries, ENTRY_CLOCK, table->status.seq, at_ms);
        scribe->anchor = (Anchor){table->status.seq, at_ms};
    }
    if (checkpoint) {
        entry_add_checkpoint(&entries, ENTRY_CHECKPOINT, table, at_ms);
        mark_checkpoint(scribe, table, at_ms);
    }
    if (!entries.first && !needs_lease(scribe, table)) return;
    /* The table goes on under the old lease meanwhile, so the new one must take that in. */
    Lease lease = lease_for(table);
    if (lease.seq < scribe->ledger.lease.seq) lease.seq = scribe->ledger.lease.seq;
    deposit(scribe, entries, lease);
}

bool scribe_save(Scribe *scribe, const Table *table, Error *error) {
    Lease lease = lease_for(table);
    collect(scribe, true);
    if (!scribe->unsaved.first && lease.seq == scribe->ledger.lease.seq &&
        hits_of(table) < scribe->ledger.lease.hits) {
        return true;
    }
    return write_now(scribe, &scribe->unsaved, lease, error);
}

static bool is_within_lease(const Scribe *scribe, const Table *table) {
    return table->status.seq < scribe->ledger.lease.seq &&
           hits_of(table) < scribe->ledger.lease.hits;
}

bool scribe_permit_tick(Scribe *scribe, Table *table, Error *error) {
    if (!is_within_lease(scribe, table)) collect(scribe, true);
    /* A tick that outgrows the lease goes on without one, and is written before it is shown. So a
     * restart never has to repeat a tick that may have no end. */
    if (table->in_tick && !is_within_lease(scribe, table) &&
        (table->hit_limit == WORLD_NO_LIMIT || !archive_health(scribe->archive).failing)) {
        table->hit_limit = WORLD_NO_LIMIT;
        return true;
    }
    bool ok = is_within_lease(scribe, table) || scribe_save(scribe, table, error);
    table->hit_limit = scribe->ledger.lease.hits;
    return ok;
}

static void command_unsaved(Scribe *scribe, Table *table, CommandKind kind, const char *reason,
                            int64_t at_ms) {
    Change change = {.running = kind == COMMAND_START, .reason = reason};
    entry_add_command(&scribe->unsaved, table, &(Command){.kind = kind}, &change, SENDER_SERVER,
                      at_ms);
    change_apply(table, &change);
    scribe->anchor = (Anchor){table->status.seq, at_ms};
}

bool scribe_interrupt(Scribe *scribe, Table *table, int64_t at_ms) {
    if (table->in_tick) {
        table_cut_tick(table);
        entry_add_cut(&scribe->unsaved, table, at_ms);
    }
    table_end_fast_forward(table);
    if (!table->status.running) return false;
    command_unsaved(scribe, table, COMMAND_PAUSE, INTERRUPTED, at_ms);
    return true;
}

void scribe_resume(Scribe *scribe, Table *table, int64_t at_ms) {
    command_unsaved(scribe, table, COMMAND_START, NULL, at_ms);
}
