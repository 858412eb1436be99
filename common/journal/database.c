#include "journal/database.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/entropy.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#define FILE_NAME "journal.sqlite"
/* This small file beside the database counts its commits. SQLite treats damage in its write-ahead
 * log as the end of that log, so only a count kept outside can show that commits were lost. The
 * count is written after each commit and is not synced, so it may lag behind the database but is
 * never ahead of it. */
#define COMMIT_COUNT_NAME "journal.commits"

/* The file holds the count and its checksum at a fixed width, so each write replaces the last. */
enum { COUNT_DIGITS = 20, COUNT_LINE_SIZE = COUNT_DIGITS + 18 };

static void format_commit_count(char line[COUNT_LINE_SIZE + 1], int64_t count) {
    snprintf(line, COUNT_DIGITS + 1, "%020" PRId64, count);
    snprintf(line + COUNT_DIGITS, COUNT_LINE_SIZE + 1 - COUNT_DIGITS, " %016" PRIx64 "\n",
             pack_checksum(line, COUNT_DIGITS));
}

/* Returns false if the file is missing or holds no valid count. */
static bool commit_count_read(int folder, int64_t *count) {
    char line[COUNT_LINE_SIZE + 1] = "", expected[COUNT_LINE_SIZE + 1];
    int file = openat(folder, COMMIT_COUNT_NAME, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool whole = read(file, line, COUNT_LINE_SIZE) == COUNT_LINE_SIZE;
    close(file);
    *count = strtoll(line, NULL, 10);
    format_commit_count(expected, *count);
    return whole && strcmp(line, expected) == 0;
}

static bool commit_count_write(int file, int64_t count) {
    char line[COUNT_LINE_SIZE + 1];
    format_commit_count(line, count);
    return pwrite(file, line, COUNT_LINE_SIZE, 0) == COUNT_LINE_SIZE;
}

/* Creates the file if needed, and syncs `count` to it. Returns a descriptor, or -1 with errno. */
static int commit_count_open(int folder, int64_t count) {
    int file = openat(folder, COMMIT_COUNT_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0) return -1;
    if (commit_count_write(file, count) && fsync(file) == 0 && fsync(folder) == 0) return file;
    int cause = errno;
    close(file);
    errno = cause;
    return -1;
}

/* The application id spells "CARM". SQLite keeps it and our format number in the file's header. */
enum { APPLICATION_ID = 0x4341524d, HEADER_SIZE = 100, BUSY_TIMEOUT_MS = 1000 };

static const char SCHEMA[] =
    "CREATE TABLE tables ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, history TEXT NOT NULL,"
    "  lease_seq INTEGER NOT NULL, lease_hits INTEGER NOT NULL, closed INTEGER NOT NULL,"
    "  checksum INTEGER NOT NULL);"
    "CREATE TABLE entries ("
    "  table_id INTEGER NOT NULL, seq INTEGER NOT NULL, kind INTEGER NOT NULL, at INTEGER NOT NULL,"
    "  sender TEXT NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL,"
    "  PRIMARY KEY (table_id, seq, kind));"
    "CREATE INDEX checkpoints ON entries (table_id, seq, at) WHERE kind >= 4;"
    "CREATE TABLE commits (count INTEGER NOT NULL); INSERT INTO commits VALUES (0);";

static void note_failure(Journal *journal) {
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

static void execute(Journal *journal, const char *sql) {
    if (!journal->failed && sqlite3_exec(journal->db, sql, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(journal);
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

static int64_t database_bytes(Journal *journal) {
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
    execute(journal, "COMMIT");
    if (grows && journal->failure_code == SQLITE_FULL) file->pMethods->xTruncate(file, size);
}

static void transact(Journal *journal, Statements *statements, void *context) {
    clear_failure(journal);
    int64_t changes = sqlite3_total_changes64(journal->db);
    execute(journal, "BEGIN IMMEDIATE");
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

static void restore_reserve(Journal *journal) {
    database_empty_log(journal);
    journal->no_room = reserve_restore(&journal->reserve, journal->folder);
}

static bool ran_out_of_room(const Journal *journal) {
    return journal->folder >= 0 && journal->failure_code == SQLITE_FULL;
}

static void write_ordinary(Journal *journal, Statements *statements, void *context) {
    if (journal->no_room) restore_reserve(journal);
    /* Emptying the write-ahead log after the first failure may leave room for a second attempt. */
    for (int attempt = 0; attempt < 2 && !journal->no_room; attempt++) {
        transact(journal, statements, context);
        if (!ran_out_of_room(journal)) return;
        restore_reserve(journal);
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
    restore_reserve(journal);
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
            note_failure(journal);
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
        if (result != SQLITE_OK) note_failure(journal);
    }
    va_end(values);
    return statement;
}

bool database_next(Journal *journal, sqlite3_stmt *statement) {
    if (journal->failed) return false;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE) note_failure(journal);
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

static bool lock_folder(Journal *journal, const char *folder, Error *error) {
    if (!file_make_folders(folder, error)) return false;
    journal->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (journal->folder >= 0 && flock(journal->folder, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno == EWOULDBLOCK) {
        return error_set(error, ERROR_CONFLICT, "another server is already using %s", folder);
    }
    return error_set(error, ERROR_UNAVAILABLE, "cannot use %s: %s", folder, strerror(errno));
}

static bool check_identity(const Journal *journal, int64_t application, int64_t format,
                           Error *error) {
    if (application != APPLICATION_ID) {
        return error_invalid(error, "", "%s is damaged, or is not a Carom journal", journal->path);
    }
    return format <= JOURNAL_FORMAT ||
           error_invalid(error, "", "%s has format %lld, from a newer release; this one knows %d",
                         journal->path, (long long)format, JOURNAL_FORMAT);
}

/* Reads the header without SQLite, which would create files beside any database that it opened. */
static bool check_header(const Journal *journal, Error *error) {
    uint32_t words[HEADER_SIZE / 4] = {0};
    FILE *file = fopen(journal->path, "rbe");
    if (!file) {
        return error_set(error, ERROR_UNAVAILABLE, "cannot read %s: %s", journal->path,
                         strerror(errno));
    }
    bool whole = fread(words, sizeof words, 1, file) == 1;
    fclose(file);
    return check_identity(journal, whole ? be32toh(words[17]) : 0, be32toh(words[15]), error);
}

static void disconnect(Journal *journal) {
    for (size_t i = 0; i < CACHED_STATEMENTS; i++) sqlite3_finalize(journal->cache[i].statement);
    memset(journal->cache, 0, sizeof journal->cache);
    sqlite3_close(journal->db);
    journal->db = NULL;
}

static void connect_to(Journal *journal, const char *path) {
    disconnect(journal);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &journal->db, flags, NULL) != SQLITE_OK) note_failure(journal);
    sqlite3_busy_timeout(journal->db, BUSY_TIMEOUT_MS);
}

static bool create_database(Journal *journal, const char *path, Error *error) {
    char identity[96];
    snprintf(identity, sizeof identity, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, JOURNAL_FORMAT);
    database_enter(journal);
    connect_to(journal, path);
    execute(journal, "PRAGMA auto_vacuum = INCREMENTAL; BEGIN");
    execute(journal, identity);
    execute(journal, SCHEMA);
    execute(journal, "COMMIT");
    return database_leave(journal, error);
}

/* The database gets its real name only once it is complete, so an empty file means damage. */
static bool create_file(Journal *journal, Error *error) {
    char temporary[sizeof journal->path + 8];
    snprintf(temporary, sizeof temporary, "%s-new", journal->path);
    unlink(temporary);
    if (!create_database(journal, temporary, error)) return false;
    disconnect(journal);
    return (rename(temporary, journal->path) == 0 && fsync(journal->folder) == 0) ||
           error_set(error, ERROR_UNAVAILABLE, "cannot make %s: %s", journal->path,
                     strerror(errno));
}

/* Refusing a journal must leave a crashed server's files unchanged. By default, SQLite would
 * rebuild the write-ahead log's index on disk, and merge that log into the database on closing. An
 * `exclusive` connection keeps the index in memory instead. */
static bool connect_to_inspect(Journal *journal, bool has_wal, bool exclusive, Error *error) {
    database_enter(journal);
    connect_to(journal, journal->path);
    if (!journal->failed)
        sqlite3_db_config(journal->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_wal, NULL);
    if (exclusive) execute(journal, "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE");
    int64_t application = DATABASE_RUN(journal, "PRAGMA application_id", "");
    int64_t format = DATABASE_RUN(journal, "PRAGMA user_version", "");
    if (!database_leave(journal, error))
        return error_prefix(error, "the journal cannot be opened: ");
    return check_identity(journal, application, format, error);
}

/* Whether the body of some entry cannot be read, although every entry can be found. Such damage
 * harms only the table that the entry belongs to. */
static bool has_damaged_body(Journal *journal) {
    Error unused;
    database_enter(journal);
    DATABASE_RUN(journal, "SELECT max(at) FROM entries NOT INDEXED", "");
    DATABASE_RUN(journal, "SELECT max(kind) FROM entries INDEXED BY sqlite_autoindex_entries_1",
                 "");
    if (!database_leave(journal, &unused)) return false;
    database_enter(journal);
    DATABASE_RUN(journal, "SELECT max(substr(body, -1)) FROM entries", "");
    return !database_leave(journal, &unused) && journal->failure_code == SQLITE_CORRUPT;
}

/* A check of the whole file reads all of it, so a journal larger than this has only the parts
 * checked that all tables share. Its entries are checked as they are read. */
enum { MAX_BYTES_TO_CHECK = 64 << 20 };

static bool check_structure(Journal *journal, Error *error) {
    database_enter(journal);
    bool shared_damaged =
        DATABASE_RUN(journal,
                     "SELECT count(*) FROM sqlite_schema, pragma_quick_check(name) "
                     "WHERE type = 'table' AND name != 'entries' AND quick_check != 'ok'",
                     "");
    int64_t bytes = database_bytes(journal);
    if (!database_leave(journal, error)) return false;
    if (shared_damaged) return error_invalid(error, "", "%s is damaged", journal->path);
    if (bytes > MAX_BYTES_TO_CHECK) return true;

    database_enter(journal);
    bool intact = DATABASE_RUN(journal, "SELECT quick_check = 'ok' FROM pragma_quick_check", "");
    if (!database_leave(journal, error) && journal->failure_code != SQLITE_CORRUPT) return false;
    return intact || has_damaged_body(journal) ||
           error_invalid(error, "", "%s is damaged", journal->path);
}

static bool check_contents(Journal *journal, bool has_wal, Error *error) {
    bool connected = connect_to_inspect(journal, has_wal, true, error);
    /* Another program that has the journal open has already built the index, so it is shared. */
    if (!connected && journal->failure_code == SQLITE_BUSY)
        connected = connect_to_inspect(journal, has_wal, false, error);
    return connected && check_structure(journal, error);
}

static bool count_commits(Journal *journal, int64_t *count, Error *error) {
    database_enter(journal);
    *count = DATABASE_RUN(journal, "SELECT count FROM commits", "");
    return database_leave(journal, error);
}

static bool check_commit_count(Journal *journal, const char *folder, int64_t count, Error *error) {
    int64_t made = 0;
    journal->count_missing = !commit_count_read(journal->folder, &made);
    return journal->count_missing || count >= made ||
           error_invalid(
               error, "",
               "the journal is damaged or is an older copy: it has %lld of %lld commits. "
               "To go on without the rest, under new history ids, delete %s/" COMMIT_COUNT_NAME,
               (long long)count, (long long)made, folder);
}

static bool open_file(Journal *journal, const char *folder, Error *error) {
    if (!lock_folder(journal, folder, error)) return false;
    bool has_wal = faccessat(journal->folder, FILE_NAME "-wal", F_OK, 0) == 0;
    bool is_new = !has_wal && access(journal->path, F_OK) != 0 && errno == ENOENT;
    if (is_new && !(check_commit_count(journal, folder, 0, error) && create_file(journal, error)))
        return false;
    int64_t count = 0;
    return check_header(journal, error) && check_contents(journal, has_wal, error) &&
           count_commits(journal, &count, error) &&
           check_commit_count(journal, folder, count, error);
}

Journal *journal_open(const char *folder, Error *error) {
    Journal *journal = NEW(Journal);
    pthread_mutex_init(&journal->lock, NULL);
    pthread_mutex_init(&journal->purge.lock, NULL);
    journal->folder = journal->count_file = journal->reserve.file = -1;
    snprintf(journal->path, sizeof journal->path, "%s%s", folder ? folder : "the journal in memory",
             folder ? "/" FILE_NAME : "");
    if (folder ? open_file(journal, folder, error) : create_database(journal, ":memory:", error))
        return journal;
    journal_close(journal);
    return NULL;
}

bool journal_check(const char *folder, Error *error) {
    if (!file_check_folder(folder, error)) return false;
    Journal journal = {0};
    snprintf(journal.path, sizeof journal.path, "%s/" FILE_NAME, folder);
    if (access(journal.path, W_OK) == 0) return check_header(&journal, error);
    return errno == ENOENT || error_set(error, ERROR_UNAVAILABLE, "cannot write %s: %s",
                                        journal.path, strerror(errno));
}

bool journal_may_be_behind(const Journal *journal) { return journal->count_missing; }

static void renew_histories(Journal *journal, void *unused) {
    (void)unused;
    for (int64_t id = 0;
         (id = DATABASE_RUN(journal, "SELECT min(id) FROM tables WHERE id > ?", "i", id));) {
        char history[HISTORY_SIZE];
        entropy_hex(history, sizeof history);
        DATABASE_RUN(journal, "UPDATE tables SET history = ? WHERE id = ?", "si", history, id);
    }
}

/* The history ids are renewed first, so that no crash leaves a valid count beside the old ids. */
static bool begin_commit_count(Journal *journal, Error *error) {
    if (journal->count_missing &&
        database_write(journal, WRITE_ESSENTIAL, renew_histories, NULL, error) != WRITE_DONE)
        return false;
    database_enter(journal);
    int64_t count = DATABASE_RUN(journal, "SELECT count FROM commits", "");
    if (journal->no_room) reserve_release(&journal->reserve);
    if (!journal->failed) journal->count_file = commit_count_open(journal->folder, count);
    int cause = errno;
    if (journal->no_room) restore_reserve(journal);
    if (!database_leave(journal, error)) return false;
    return journal->count_file >= 0 ||
           error_set(error, ERROR_UNAVAILABLE, "cannot write " COMMIT_COUNT_NAME " beside %s: %s",
                     journal->path, strerror(cause));
}

static void connect_to_write(Journal *journal) {
    /* A new connection drops the options that check_contents() set. */
    if (journal->folder >= 0) connect_to(journal, journal->path);
    /* SQLite heeds SQLITE_FCNTL_SIZE_HINT only for a file that has a chunk size. */
    int chunk_bytes = 4096;
    if (!journal->failed)
        sqlite3_file_control(journal->db, "main", SQLITE_FCNTL_CHUNK_SIZE, &chunk_bytes);
    execute(journal,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
            "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 2000000;"
            "PRAGMA cell_size_check = ON; SELECT count FROM commits");
}

bool journal_accept(Journal *journal, Error *error) {
    bool on_disk = journal->folder >= 0;
    database_enter(journal);
    if (on_disk) journal->no_room = reserve_restore(&journal->reserve, journal->folder);
    /* Even reading takes some space, for the index of the write-ahead log. */
    if (journal->no_room) reserve_release(&journal->reserve);
    connect_to_write(journal);
    if (journal->no_room) restore_reserve(journal);
    return database_leave(journal, error) && (!on_disk || begin_commit_count(journal, error));
}

void journal_close(Journal *journal) {
    if (!journal) return;
    disconnect(journal);
    if (journal->count_file >= 0) close(journal->count_file);
    if (journal->folder >= 0) close(journal->folder);
    reserve_close(&journal->reserve);
    pthread_mutex_destroy(&journal->purge.lock);
    pthread_mutex_destroy(&journal->lock);
    free(journal->exempt);
    free(journal);
}
