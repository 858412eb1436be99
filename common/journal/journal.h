/* Every table's entries, in SQLite. Any thread may call; a call that writes returns once the disk
 * has it, and changes nothing if it fails. */
#pragma once

#include "journal/entry.h"

enum { JOURNAL_FORMAT = 1, TABLE_NAME_SIZE = 65, HISTORY_SIZE = 17 };

typedef struct Journal Journal;

/* How far a table may run on from its last entry, and so how far anyone may have seen it: to state
 * `seq`, unless the run has `hits` hits before that. The second bound keeps a restart short. */
typedef struct {
    uint64_t seq, hits;
    bool closed; /* The server stopped in good order, exactly at `seq`. */
} Lease;

/* A table's row. */
typedef struct {
    int64_t id;
    char name[TABLE_NAME_SIZE], history[HISTORY_SIZE];
    Lease lease;
} TableRecord;

/* In `folder`, or in memory if that is NULL. Refuses a folder that another server has, and a
 * journal that is damaged, newer, or has lost commits. One that exists is not written to until
 * journal_accept(). */
Journal *journal_open(const char *folder, Error *error);
/* Fails if `folder` cannot be written, or holds a journal that cannot be, or whose header is wrong.
 * It takes no lock and writes nothing. */
bool journal_check(const char *folder, Error *error);
/* Whether nothing shows that it has all its commits. If so, journal_accept() gives every table a
 * new history id, so list them again after that. */
bool journal_may_be_behind(const Journal *journal);
bool journal_accept(Journal *journal, Error *error);
/* Accepts NULL. */
void journal_close(Journal *journal);

/* In the order made. The caller frees `*ledgers`. */
bool journal_list(Journal *journal, TableRecord **records, size_t *count, Error *error);
/* Begins a new history with the table's present state, and fills `ledger`. */
bool journal_add(Journal *journal, const char *name, const Table *table, int64_t at_ms,
                 TableRecord *record, Error *error);
bool journal_remove(Journal *journal, int64_t id, Error *error);

/* Entries, and the lease that goes with them. Any entry beyond the lease is dropped. */
typedef struct {
    Link link;
    int64_t id;
    List entries;
    Lease lease;
} JournalWrite;

/* Commits a list of JournalWrites together. An empty list only proves that writing works. */
bool journal_write(Journal *journal, const List *writes, Error *error);

/* The oldest seq that can be regenerated; 0 if the table is gone. */
bool journal_first_seq(Journal *journal, int64_t id, uint64_t *seq, Error *error);
/* Appends the latest checkpoint at or before `seq`, or else the oldest. */
bool journal_read_checkpoint(Journal *journal, int64_t id, uint64_t seq, List *entries,
                             Error *error);
/* Appends the entries of the first seq after `after` that has any, up to `until`, but no
 * ENTRY_CHECKPOINT. `known` is the seq up to which there are no others, or 0 if what follows
 * `after` has expired. */
bool journal_read_next(Journal *journal, int64_t id, uint64_t after, uint64_t until, List *entries,
                       uint64_t *known, Error *error);

/* Drops what is older than `before_ms`, then the oldest of the rest until at most `max_bytes` are
 * used. A table always keeps its latest checkpoint and all after it. Gives the bytes used. */
bool journal_trim(Journal *journal, int64_t before_ms, uint64_t max_bytes, uint64_t *bytes,
                  Error *error);
