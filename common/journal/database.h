/* The journal's SQLite file: opening it safely, and running statements. For this folder alone. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "journal/journal.h"

enum { CACHED_STATEMENTS = 24 };

struct Journal {
    pthread_mutex_t lock; /* Held for the whole of each function of journal.h. */
    sqlite3 *db;
    int folder; /* Locked against other servers; -1 in memory. */
    char path[4096];
    int count_file;     /* See commit_count.h; -1 in memory, and until journal_accept(). */
    bool count_missing; /* It was opened without one. */
    int64_t changes;    /* SQLite's count of changed rows, at database_enter(). */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } cache[CACHED_STATEMENTS];
    bool failed; /* A statement has, since database_enter(). */
    Error failure;
};

/* Between these two, statements need no checking: after a failure the rest do nothing, and
 * database_leave() rolls back and reports it. */
void database_enter(Journal *journal, bool writing);
bool database_leave(Journal *journal, Error *error);

/* `sql` is a string literal. `types` has a letter for each parameter: i for an int64_t, s for a
 * string, b for a `const Buffer *`. */
sqlite3_stmt *database_prepare(Journal *journal, const char *sql, const char *types, ...);
/* Whether there is another row. */
bool database_next(Journal *journal, sqlite3_stmt *statement);
/* Runs it, and gives the first value of the first row, or 0. */
int64_t database_value(Journal *journal, sqlite3_stmt *statement);

#define DATABASE_RUN(journal, ...) database_value(journal, database_prepare(journal, __VA_ARGS__))
