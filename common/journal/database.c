#include "journal/database.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "journal/commit_count.h"

void database_note_failure(Journal *journal) {
    if (journal->failed) return;
    journal->failed = true;
    int code = journal->failure_code = sqlite3_errcode(journal->db);
    if (code == SQLITE_BUSY) {
        error_set(&journal->failure, ERROR_UNAVAILABLE,
                  "another program, such as a sqlite3 shell, holds a lock on %s", journal->path);
        return;
    }
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        error_invalid(&journal->failure, "", "%s is damaged: %s", journal->path,
                      sqlite3_errmsg(journal->db));
        return;
    }
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(journal->db) : 0;
    if (cause == ENOSPC || cause == EDQUOT) journal->failure_code = SQLITE_FULL;
    error_set(&journal->failure, ERROR_UNAVAILABLE, "%s: %s%s%s", journal->path,
              sqlite3_errmsg(journal->db), cause ? ": " : "", cause ? strerror(cause) : "");
}

void database_execute(Journal *journal, const char *sql) {
    if (!journal->failed && sqlite3_exec(journal->db, sql, NULL, NULL, NULL) != SQLITE_OK) {
        database_note_failure(journal);
    }
}

static void clear_failure(Journal *journal) {
    journal->failed = false;
    journal->failure_code = SQLITE_OK;
}

static void reset_statements(Journal *journal) {
    for (size_t i = 0; i < CACHED_STATEMENTS; i++) sqlite3_reset(journal->cache[i].statement);
}

void database_enter(Journal *journal) {
    pthread_mutex_lock(&journal->lock);
    clear_failure(journal);
}

bool database_leave(Journal *journal, Error *error) {
    reset_statements(journal);
    bool ok = !journal->failed;
    if (!ok) *error = journal->failure;
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

int64_t database_bytes(Journal *journal) {
    return DATABASE_RUN(
        journal, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "");
}

static void note_no_room(Journal *journal, int cause) {
    journal->failed = true;
    journal->failure_code = SQLITE_FULL;
    error_set(&journal->failure, ERROR_UNAVAILABLE,
              "%s: %s; free some space, remove a table, or lower --retain-bytes", journal->path,
              strerror(cause));
}

/* A commit goes to the write-ahead log, and only later into the database file. If that file could
 * not grow then, the log could never be emptied and would use up the reserve. So the file gets its
 * space before the commit, and gives it back if the commit fails. */
static void commit_with_space(Journal *journal) {
    sqlite3_int64 needed = database_bytes(journal), size = needed;
    sqlite3_file *file = NULL;
    if (journal->folder >= 0 && !journal->failed &&
        sqlite3_file_control(journal->db, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK &&
        file->pMethods->xFileSize(file, &size) != SQLITE_OK)
        size = needed;
    bool grows = file && needed > size;
    if (grows && file->pMethods->xFileControl(file, SQLITE_FCNTL_SIZE_HINT, &needed) != SQLITE_OK)
        note_no_room(journal, ENOSPC);
    database_execute(journal, "COMMIT");
    if (grows && journal->failure_code == SQLITE_FULL) file->pMethods->xTruncate(file, size);
}

static void transact(Journal *journal, Statements *statements, void *context) {
    clear_failure(journal);
    int64_t changes = sqlite3_total_changes64(journal->db);
    database_execute(journal, "BEGIN IMMEDIATE");
    statements(journal, context);
    reset_statements(journal);
    /* A transaction that has changed nothing must not cost a write. */
    bool changed = sqlite3_total_changes64(journal->db) != changes;
    int64_t count =
        changed ? DATABASE_RUN(journal, "UPDATE commits SET count = count + 1 RETURNING count", "")
                : 0;
    commit_with_space(journal);
    if (!sqlite3_get_autocommit(journal->db))
        sqlite3_exec(journal->db, "ROLLBACK", NULL, NULL, NULL);
    /* A failure here only makes the count lag, which is allowed. */
    if (changed && !journal->failed && journal->count_file >= 0)
        commit_count_write(journal->count_file, count);
}

void database_empty_log(Journal *journal) {
    sqlite3_busy_timeout(journal->db, 0);
    sqlite3_wal_checkpoint_v2(journal->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(journal->db, BUSY_TIMEOUT_MS);
}

void database_restore_reserve(Journal *journal) {
    database_empty_log(journal);
    journal->no_room = reserve_restore(&journal->reserve, journal->folder);
}

static bool ran_out_of_room(const Journal *journal) {
    return journal->folder >= 0 && journal->failure_code == SQLITE_FULL;
}

static void write_ordinary(Journal *journal, Statements *statements, void *context) {
    if (journal->no_room) database_restore_reserve(journal);
    /* Emptying the write-ahead log after the first failure may leave room for a second attempt. */
    for (int attempt = 0; attempt < 2 && !journal->no_room; attempt++) {
        transact(journal, statements, context);
        if (!ran_out_of_room(journal)) return;
        database_restore_reserve(journal);
    }
    note_no_room(journal, journal->no_room ? journal->no_room : ENOSPC);
}

static void write_essential(Journal *journal, Statements *statements, void *context) {
    if (!journal->no_room) {
        transact(journal, statements, context);
        if (!ran_out_of_room(journal)) return;
    }
    database_empty_log(journal);
    reserve_release(&journal->reserve);
    transact(journal, statements, context);
    database_restore_reserve(journal);
}

WriteResult database_write(Journal *journal, WriteKind kind, Statements *statements, void *context,
                           Error *error) {
    database_enter(journal);
    if (kind == WRITE_ORDINARY) {
        write_ordinary(journal, statements, context);
    } else {
        write_essential(journal, statements, context);
    }
    bool damaged = journal->failure_code == SQLITE_CORRUPT;
    if (database_leave(journal, error)) return WRITE_DONE;
    error->code = ERROR_UNAVAILABLE;
    return damaged ? WRITE_DAMAGED : WRITE_FAILED;
}

int64_t database_batch_size(const Journal *journal) {
    /* Freeing a row or moving a page may rewrite a few pages of 4 KB. */
    enum { BYTES_PER_ITEM = 16 << 10, MIN_BATCH = 4, BATCH_IN_MEMORY = 256 };
    if (journal->folder < 0) return BATCH_IN_MEMORY;
    int64_t batch = journal->reserve.size / BYTES_PER_ITEM;
    return batch > MIN_BATCH ? batch : MIN_BATCH;
}

bool database_is_exempt(const Journal *journal, int64_t id) {
    for (size_t i = 0; i < journal->exempt_count; i++) {
        if (journal->exempt[i] == id) return true;
    }
    return false;
}

/* Statements are cached by the address of their text. Any beyond the limit share the last slot. */
static sqlite3_stmt *cached_statement(Journal *journal, const char *sql) {
    size_t i = 0;
    while (i < CACHED_STATEMENTS - 1 && journal->cache[i].sql && journal->cache[i].sql != sql) i++;
    sqlite3_stmt **statement = &journal->cache[i].statement;
    if (journal->cache[i].sql != sql || !*statement) {
        sqlite3_finalize(*statement);
        journal->cache[i].sql = sql;
        if (sqlite3_prepare_v2(journal->db, sql, -1, statement, NULL) != SQLITE_OK)
            database_note_failure(journal);
    }
    sqlite3_reset(*statement);
    return *statement;
}

sqlite3_stmt *database_prepare(Journal *journal, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = journal->failed ? NULL : cached_statement(journal, sql);
    va_list values;
    va_start(values, types);
    for (int i = 0; !journal->failed && types[i]; i++) {
        int result;
        if (types[i] == 'i') {
            result = sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else if (types[i] == 's') {
            result = sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1,
                                       SQLITE_STATIC);
        } else {
            assert(types[i] == 'b');
            const Buffer *bytes = va_arg(values, const Buffer *);
            result = sqlite3_bind_blob64(statement, i + 1, bytes->data ? bytes->data : "",
                                         bytes->size, SQLITE_STATIC);
        }
        if (result != SQLITE_OK) database_note_failure(journal);
    }
    va_end(values);
    return statement;
}

bool database_next(Journal *journal, sqlite3_stmt *statement) {
    if (journal->failed) return false;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE) database_note_failure(journal);
    return result == SQLITE_ROW;
}

int64_t database_value(Journal *journal, sqlite3_stmt *statement) {
    int64_t value = database_next(journal, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

void database_copy_text(char *out, size_t capacity, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    text_copy(out, capacity, text ? text : "");
    text_make_printable(out);
}
