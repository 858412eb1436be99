/* The journal's SQLite database: opening it safely, and running statements. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "base/buffer.h"
#include "journal/reserve.h"

enum { JOURNAL_FORMAT = 1, TABLE_NAME_SIZE = 65, HISTORY_SIZE = 17, CACHED_STATEMENTS = 48 };

/* Its members are private to common/journal. */
typedef struct {
    pthread_mutex_t lock; /* Held for the whole of each function of journal.h. */
    sqlite3 *db;
    int folder; /* A descriptor that is locked against other servers; -1 in memory. */
    char path[4096];
    int count_file;     /* The commit count file; -1 in memory, and before journal_accept(). */
    bool count_missing; /* The folder had no valid commit count when it was opened. */
    Reserve reserve;
    int no_room; /* Why the reserve cannot be restored, as an errno value; or 0 if it is whole. */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } cache[CACHED_STATEMENTS];
    int64_t *exempt; /* The ids of the tables that are exempt from retention. */
    size_t exempt_count;
    struct {
        pthread_mutex_t lock; /* It is taken before the journal's own. */
        int64_t after_id;     /* The removed tables up to this id have been purged. */
        int64_t skipped;      /* This many entries of the next one are too damaged to delete. */
        bool singly;          /* Its entries are deleted one by one, to find the damaged ones. */
    } purge;
    bool failed;      /* A statement has failed since database_enter(). */
    int failure_code; /* SQLite's result code for `failure`. */
    Error failure;
} Journal;

/* Opens the journal in `folder`, or in memory if that is NULL. Refuses a folder that another server
 * is using, and a journal that has a newer format, has lost commits or is damaged in what all
 * tables share. An existing journal is not written to until journal_accept(). */
Journal *journal_open(const char *folder, Error *error);
/* Fails if `folder` or the journal in it is not writable, or if the journal's header is wrong. It
 * takes no lock and writes nothing. */
bool journal_check(const char *folder, Error *error);
/* Whether the commit count was missing, so that the journal may lack its latest commits. If so,
 * journal_accept() gives every table a new history id, and the caller must list the tables
 * again. */
bool journal_may_be_behind(const Journal *journal);
/* Makes the journal ready for writing, once the caller has found its contents usable. */
bool journal_accept(Journal *journal, Error *error);
/* Accepts NULL. */
void journal_close(Journal *journal);

/* The rest is private to common/journal. These two take and release the lock, for reading.
 * Statements between them need no checks: after one fails the rest do nothing, and database_leave()
 * reports the failure. */
void database_enter(Journal *journal);
bool database_leave(Journal *journal, Error *error);

typedef enum {
    WRITE_ORDINARY,  /* It is refused while the reserve is not whole. */
    WRITE_ESSENTIAL, /* It may use the reserve, because it frees space or a start needs it. */
} WriteKind;

typedef enum { WRITE_DONE, WRITE_FAILED, WRITE_DAMAGED } WriteResult;

typedef void Statements(Journal *journal, void *context);

/* Calls `statements` in a transaction, with the lock held, and commits it or rolls it back. If the
 * disk is full, it makes what room it can and calls `statements` again. */
WriteResult database_write(Journal *journal, WriteKind kind, Statements *statements, void *context,
                           Error *error);

/* How many rows or pages one transaction should free, so that it is short and fits in the reserve.
 * This and the functions below need the lock. */
int64_t database_batch_size(const Journal *journal);
/* Moves the write-ahead log into the database and frees its space, unless a reader needs it. */
void database_empty_log(Journal *journal);
bool database_is_exempt(const Journal *journal, int64_t id);

/* `sql` is a string literal. `types` has a letter for each parameter: i for an int64_t, s for a
 * string, b for a `const Buffer *`. */
sqlite3_stmt *database_prepare(Journal *journal, const char *sql, const char *types, ...);
/* Steps to the next row, and returns whether there is one. */
bool database_next(Journal *journal, sqlite3_stmt *statement);
/* Runs the statement, and returns the first value of its first row, or 0. */
int64_t database_value(Journal *journal, sqlite3_stmt *statement);

/* Copies the text in a column of the current row, and makes it printable. */
void database_copy_text(char *out, size_t capacity, sqlite3_stmt *row, int column);

#define DATABASE_RUN(journal, ...) database_value(journal, database_prepare(journal, __VA_ARGS__))
