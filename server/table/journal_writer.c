#include "server/table/journal_writer.h"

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

static void mark_checkpoint(JournalWriter *journal_writer, const Table *table, int64_t at_ms) {
    journal_writer->checkpoint.seq = table->status.seq;
    journal_writer->checkpoint.hits = hits_of(table);
    journal_writer->checkpoint.commands = 0;
    journal_writer->checkpoint.at_ms = at_ms;
}

void journal_writer_init(JournalWriter *journal_writer, CommitThread *commit_thread,
                         const TableRecord *record, const Table *table, int64_t at_ms) {
    /* The anchor starts far out, so that the first tick notes the time. */
    *journal_writer = (JournalWriter){
        .commit_thread = commit_thread, .record = *record, .anchor = {table->status.seq, 0}};
    uv_sem_init(&journal_writer->commit.done, 0);
    mark_checkpoint(journal_writer, table, at_ms);
}

static void commit(JournalWriter *journal_writer, List entries, Lease lease) {
    journal_writer->commit.write =
        (JournalWrite){.id = journal_writer->record.id, .entries = entries, .lease = lease};
    journal_writer->in_flight = true;
    commit_thread_submit(journal_writer->commit_thread, &journal_writer->commit);
}

/* Takes the outcome of a write in the background, which holds nothing that cannot be done without.
 */
static void collect(JournalWriter *journal_writer, bool wait) {
    if (!journal_writer->in_flight) return;
    if (wait) uv_sem_wait(&journal_writer->commit.done);
    if (!wait && uv_sem_trywait(&journal_writer->commit.done) != 0) return;
    journal_writer->in_flight = false;
    if (journal_writer->commit.ok)
        journal_writer->record.lease = journal_writer->commit.write.lease;
    entries_clear(&journal_writer->commit.write.entries);
}

/* `entries` is emptied only if it is written. */
static bool write_now(JournalWriter *journal_writer, List *entries, Lease lease, Error *error) {
    collect(journal_writer, true);
    commit(journal_writer, *entries, lease);
    uv_sem_wait(&journal_writer->commit.done);
    journal_writer->in_flight = false;
    if (!journal_writer->commit.ok) {
        *error = journal_writer->commit.error;
        return false;
    }
    journal_writer->record.lease = lease;
    entries_clear(entries);
    return true;
}

void journal_writer_close(JournalWriter *journal_writer, const Table *table) {
    if (!table->in_tick && table->status.seq > journal_writer->checkpoint.seq) {
        entry_add_checkpoint(&journal_writer->unsaved, ENTRY_CHECKPOINT, table,
                             anchor_predict(journal_writer->anchor, table));
    }
    Error unused; /* The old lease then stands, as after a crash. */
    write_now(journal_writer, &journal_writer->unsaved,
              (Lease){table->status.seq, lease_for(table).hits, true}, &unused);
    entries_clear(&journal_writer->unsaved);
    uv_sem_destroy(&journal_writer->commit.done);
}

bool journal_writer_commit(JournalWriter *journal_writer, const Table *table,
                           const Command *command, const Change *change, const char *sender,
                           int64_t at_ms, Error *error) {
    List entries = {0};
    entry_add_command(&entries, table, command, change, sender, at_ms);
    Table next = change_preview(table, change);
    bool ok = write_now(journal_writer, &entries, lease_for(&next), error);
    entries_clear(&entries);
    if (!ok) return false;
    journal_writer->anchor = (Anchor){table->status.seq + 1, at_ms};
    journal_writer->checkpoint.commands++;
    if (change->run) mark_checkpoint(journal_writer, &next, at_ms);
    return true;
}

static bool needs_checkpoint(const JournalWriter *journal_writer, const Table *table,
                             int64_t at_ms) {
    uint64_t count = table->status.count;
    uint64_t work = (table->status.seq - journal_writer->checkpoint.seq) +
                    (hits_of(table) - journal_writer->checkpoint.hits) +
                    journal_writer->checkpoint.commands * (COMMAND_WORK + count);
    return work >= CHECKPOINT_WORK + CHECKPOINT_WORK_PER_BALL * count ||
           at_ms >= journal_writer->checkpoint.at_ms + CHECKPOINT_MS;
}

static bool needs_lease(const JournalWriter *journal_writer, const Table *table) {
    const Lease *lease = &journal_writer->record.lease;
    return lease->seq - table->status.seq < ticks_ahead(table) * 3 / 4 ||
           lease->hits < hits_of(table) + hits_ahead(table) / 2;
}

void journal_writer_note_state(JournalWriter *journal_writer, const Table *table, bool ticked,
                               int64_t at_ms) {
    if (ticked && (table->was_cut || hits_of(table) >= journal_writer->record.lease.hits)) {
        if (table->was_cut) entry_add_cut(&journal_writer->unsaved, table, at_ms);
        entry_add(&journal_writer->unsaved, ENTRY_CLOCK, table->status.seq, at_ms);
        if (needs_checkpoint(journal_writer, table, at_ms)) {
            entry_add_checkpoint(&journal_writer->unsaved, ENTRY_CHECKPOINT, table, at_ms);
            mark_checkpoint(journal_writer, table, at_ms);
        }
        journal_writer->anchor = (Anchor){table->status.seq, at_ms};
        return;
    }
    /* At full speed the table waits for the disk, or its checkpoints would be too far apart. */
    bool checkpoint = needs_checkpoint(journal_writer, table, at_ms),
         was_in_flight = journal_writer->in_flight;
    collect(journal_writer, checkpoint && table->fast_forward.active);
    if (was_in_flight && !journal_writer->in_flight && !journal_writer->commit.ok)
        journal_writer->rest_until_ms = at_ms + RETRY_MS;
    if (journal_writer->in_flight || at_ms < journal_writer->rest_until_ms) return;

    List entries = {0};
    if (llabs(anchor_predict(journal_writer->anchor, table) - at_ms) > CLOCK_ERROR_MS) {
        entry_add(&entries, ENTRY_CLOCK, table->status.seq, at_ms);
        journal_writer->anchor = (Anchor){table->status.seq, at_ms};
    }
    if (checkpoint) {
        entry_add_checkpoint(&entries, ENTRY_CHECKPOINT, table, at_ms);
        mark_checkpoint(journal_writer, table, at_ms);
    }
    if (!entries.first && !needs_lease(journal_writer, table)) return;
    /* The table goes on under the old lease meanwhile, so the new one must take that in. */
    Lease lease = lease_for(table);
    if (lease.seq < journal_writer->record.lease.seq) lease.seq = journal_writer->record.lease.seq;
    commit(journal_writer, entries, lease);
}

bool journal_writer_save(JournalWriter *journal_writer, const Table *table, Error *error) {
    Lease lease = lease_for(table);
    collect(journal_writer, true);
    if (!journal_writer->unsaved.first && lease.seq == journal_writer->record.lease.seq &&
        hits_of(table) < journal_writer->record.lease.hits) {
        return true;
    }
    return write_now(journal_writer, &journal_writer->unsaved, lease, error);
}

static bool is_within_lease(const JournalWriter *journal_writer, const Table *table) {
    return table->status.seq < journal_writer->record.lease.seq &&
           hits_of(table) < journal_writer->record.lease.hits;
}

bool journal_writer_permit_tick(JournalWriter *journal_writer, Table *table, Error *error) {
    if (!is_within_lease(journal_writer, table)) collect(journal_writer, true);
    /* A tick that outgrows the lease goes on without one, and is written before it is shown. So a
     * restart never has to repeat a tick that may have no end. */
    if (table->in_tick && !is_within_lease(journal_writer, table) &&
        (table->hit_limit == WORLD_NO_LIMIT ||
         !commit_thread_health(journal_writer->commit_thread).failing)) {
        table->hit_limit = WORLD_NO_LIMIT;
        return true;
    }
    bool ok =
        is_within_lease(journal_writer, table) || journal_writer_save(journal_writer, table, error);
    table->hit_limit = journal_writer->record.lease.hits;
    return ok;
}

static void command_unsaved(JournalWriter *journal_writer, Table *table, CommandKind kind,
                            const char *reason, int64_t at_ms) {
    Change change = {.running = kind == COMMAND_START, .reason = reason};
    entry_add_command(&journal_writer->unsaved, table, &(Command){.kind = kind}, &change,
                      SENDER_SERVER, at_ms);
    change_apply(table, &change);
    journal_writer->anchor = (Anchor){table->status.seq, at_ms};
}

bool journal_writer_interrupt(JournalWriter *journal_writer, Table *table, int64_t at_ms) {
    if (table->in_tick) {
        table_cut_tick(table);
        entry_add_cut(&journal_writer->unsaved, table, at_ms);
    }
    table_end_fast_forward(table);
    if (!table->status.running) return false;
    command_unsaved(journal_writer, table, COMMAND_PAUSE, INTERRUPTED, at_ms);
    return true;
}

void journal_writer_resume(JournalWriter *journal_writer, Table *table, int64_t at_ms) {
    command_unsaved(journal_writer, table, COMMAND_START, NULL, at_ms);
}
