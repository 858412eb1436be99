/* The journal's SQLite database: opening it safely, and running statements. This header is private
 * to common/journal. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "journal/journal.h"

enum { CACHED_STATEMENTS = 24 };

struct Journal {
    pthread_mutex_t lock; /* Held for the whole of each function of journal.h. */
    sqlite3 *db;
    int folder; /* A descriptor that is locked against other servers; -1 in memory. */
    char path[4096];
    int count_file;     /* The commit count file; -1 in memory, and before journal_accept(). */
    bool count_missing; /* The folder had no valid commit count when it was opened. */
    int64_t changes;    /* SQLite's count of changed rows, at database_enter(). */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } cache[CACHED_STATEMENTS];
    bool failed; /* A statement has failed since database_enter(). */
    Error failure;
};

/* These two take and release the lock and, if `writing`, begin and commit a transaction. Statements
 * between them need no checks: after one fails the rest do nothing, and database_leave() rolls back
 * and reports the failure. */
void database_enter(Journal *journal, bool writing);
bool database_leave(Journal *journal, Error *error);

/* `sql` is a string literal. `types` has a letter for each parameter: i for an int64_t, s for a
 * string, b for a `const Buffer *`. */
sqlite3_stmt *database_prepare(Journal *journal, const char *sql, const char *types, ...);
/* Steps to the next row, and returns whether there is one. */
bool database_next(Journal *journal, sqlite3_stmt *statement);
/* Runs the statement, and returns the first value of its first row, or 0. */
int64_t database_value(Journal *journal, sqlite3_stmt *statement);

#define DATABASE_RUN(journal, ...) database_value(journal, database_prepare(journal, __VA_ARGS__))
