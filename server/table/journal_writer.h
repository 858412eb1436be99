/* Keeps one table's journal ahead of what anyone can see, so that after a crash no state is
 * contradicted:
 *
 * - A command is committed before it is applied, and a tick that ended early before it is shown.
 * - Ordinary ticks cost no write. They run within a lease, which is renewed in the background, and
 *   a restart runs them again to the lease's end.
 * - What follows a lease's end is fixed: the table pauses, for INTERRUPTED. So that state may be
 *   shown when nothing can be written, and a restart arrives at the same one.
 *
 * Each live source has a writer, whose functions wait for the disk if they can fail. All writers
 * share one commit thread. */
#pragma once

#include "journal/replay.h"
#include "server/runtime/services.h"

/* The thread that writes to the journal and trims its old history. It commits all waiting requests
 * in one transaction (a group commit), so that many tables share one wait for the disk. */
typedef struct CommitThread CommitThread;

/* A write to commit, and its result. */
typedef struct {
    JournalWrite write;
    uv_sem_t done; /* The thread posts this once it has set `ok` and `error`. */
    bool ok;
    Error error;
} CommitRequest;

typedef struct {
    bool failing; /* The last write failed with `error`. The thread retries every second. */
    Error error;
    uint64_t bytes; /* The size of the journal. */
} CommitThreadHealth;

CommitThread *commit_thread_start(Journal *journal, const Config *config, Log *log);
/* Stops and frees the thread. Every request must be done by then. */
void commit_thread_stop(CommitThread *self);
CommitThreadHealth commit_thread_health(CommitThread *self);

typedef struct {
    CommitThread *commit_thread;
    int64_t id;  /* The table's id in the journal. */
    Lease lease; /* The lease that the journal is known to hold. */
    CommitRequest commit;
    bool in_flight;       /* `commit` is with the commit thread. */
    int64_t failed_at_ms; /* When a background write last failed. */
    List unsaved;         /* Entries that must be written before the table is shown again. */

    TimeAnchor anchor; /* The last time that was journaled. */
    struct {
        uint64_t seq, hits, commands;
        int64_t at_ms;
    } checkpoint; /* The last checkpoint, and the number of commands since it. */
} JournalWriter;

void journal_writer_init(JournalWriter *writer, CommitThread *commit_thread,
                         const TableRecord *record, const Table *table, int64_t at_ms);
/* Journals that the table stopped in good order, and frees what the writer holds. */
void journal_writer_close(JournalWriter *writer, const Table *table);

/* Commits a command that is planned as `change`, with a lease for what follows it. */
bool journal_writer_commit(JournalWriter *writer, const Table *table, const Command *command,
                           const Change *change, const char *sender, int64_t at_ms, Error *error);
/* Call this after every new state. It may leave entries unsaved. */
void journal_writer_note_state(JournalWriter *writer, const Table *table, bool ticked,
                               int64_t at_ms);
/* Writes what is unsaved, and a lease that suits the table as it is. */
bool journal_writer_save(JournalWriter *writer, const Table *table, Error *error);

/* Makes sure that the lease lets the table tick on, and holds the table to it. */
bool journal_writer_permit_tick(JournalWriter *writer, Table *table, Error *error);
/* Cuts the tick in progress of a table at its lease's end, and pauses the table if it is running.
 * Returns whether it paused the table. The entries are left unsaved. */
bool journal_writer_interrupt(JournalWriter *writer, Table *table, int64_t at_ms);
/* Starts the table again after such a pause. This entry too is left unsaved. */
void journal_writer_resume(JournalWriter *writer, Table *table, int64_t at_ms);
