#include "journal/database.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

/* "CARM". With the format, it sits in the file's header. */
enum { APPLICATION_ID = 0x4341524d, HEADER_SIZE = 100, BUSY_TIMEOUT_MS = 1000 };

static const char SCHEMA[] =
    "CREATE TABLE tables ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, history TEXT NOT NULL,"
    "  lease_seq INTEGER NOT NULL, lease_hits INTEGER NOT NULL, closed INTEGER NOT NULL);"
    "CREATE TABLE entries ("
    "  table_id INTEGER NOT NULL, seq INTEGER NOT NULL, kind INTEGER NOT NULL, at INTEGER NOT NULL,"
    "  sender TEXT NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL,"
    "  PRIMARY KEY (table_id, seq, kind));"
    "CREATE INDEX checkpoints ON entries (table_id, seq, at) WHERE kind >= 4;";

static void note_failure(Journal *journal) {
    if (journal->failed) return;
    journal->failed = true;
    int cause =
        sqlite3_errcode(journal->db) == SQLITE_IOERR ? sqlite3_system_errno(journal->db) : 0;
    error_set(&journal->failure, ERROR_UNAVAILABLE, "%s: %s%s%s", journal->path,
              sqlite3_errmsg(journal->db), cause ? ": " : "", cause ? strerror(cause) : "");
}

static void execute(Journal *journal, const char *sql) {
    if (!journal->failed && sqlite3_exec(journal->db, sql, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(journal);
    }
}

void database_enter(Journal *journal, bool writing) {
    pthread_mutex_lock(&journal->lock);
    journal->failed = false;
    if (writing) execute(journal, "BEGIN IMMEDIATE");
}

bool database_leave(Journal *journal, Error *error) {
    for (size_t i = 0; i < CACHED_STATEMENTS; i++) sqlite3_reset(journal->cache[i].statement);
    if (!sqlite3_get_autocommit(journal->db)) execute(journal, "COMMIT");
    if (!sqlite3_get_autocommit(journal->db))
        sqlite3_exec(journal->db, "ROLLBACK", NULL, NULL, NULL);
    bool ok = !journal->failed;
    if (!ok) *error = journal->failure;
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

static sqlite3_stmt *cached(Journal *journal, const char *sql) {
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
    sqlite3_stmt *statement = journal->failed ? NULL : cached(journal, sql);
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

/* By hand, since SQLite writes beside any file that it opens. */
static bool check_header(const Journal *journal, Error *error) {
    uint32_t words[HEADER_SIZE / 4] = {0};
    FILE *file = fopen(journal->path, "rbe");
    size_t size = file ? fread(words, 1, sizeof words, file) : 0;
    if (file) fclose(file);
    return size == 0 || check_identity(journal, be32toh(words[17]), be32toh(words[15]), error);
}

static void create_schema(Journal *journal) {
    char identity[96];
    snprintf(identity, sizeof identity, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, JOURNAL_FORMAT);
    execute(journal, "PRAGMA auto_vacuum = INCREMENTAL; BEGIN");
    execute(journal, identity);
    execute(journal, SCHEMA);
    execute(journal, "COMMIT");
}

static bool check_contents(Journal *journal, Error *error) {
    database_enter(journal, false);
    if (DATABASE_RUN(journal, "SELECT count(*) FROM sqlite_schema", "") == 0)
        create_schema(journal);
    int64_t application = DATABASE_RUN(journal, "PRAGMA application_id", "");
    int64_t format = DATABASE_RUN(journal, "PRAGMA user_version", "");
    bool sound = DATABASE_RUN(journal, "SELECT quick_check = 'ok' FROM pragma_quick_check", "");
    if (!database_leave(journal, error))
        return error_prefix(error, "the journal cannot be opened, or is damaged: ");
    return check_identity(journal, application, format, error) &&
           (sound || error_invalid(error, "", "%s is damaged", journal->path));
}

static bool open_file(Journal *journal, const char *folder, Error *error) {
    if (folder && (!lock_folder(journal, folder, error) || !check_header(journal, error)))
        return false;
    char log_path[sizeof journal->path + 8];
    snprintf(log_path, sizeof log_path, "%s-wal", journal->path);
    bool has_log = folder && access(log_path, F_OK) == 0;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(folder ? journal->path : ":memory:", &journal->db, flags, NULL) !=
        SQLITE_OK) {
        note_failure(journal);
        *error = journal->failure;
        return false;
    }
    /* Closing folds a crashed server's log into the file, which a refusal must leave alone. */
    sqlite3_db_config(journal->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log, NULL);
    sqlite3_busy_timeout(journal->db, BUSY_TIMEOUT_MS);
    return check_contents(journal, error);
}

Journal *journal_open(const char *folder, Error *error) {
    Journal *journal = NEW(Journal);
    pthread_mutex_init(&journal->lock, NULL);
    journal->folder = -1;
    snprintf(journal->path, sizeof journal->path, "%s%s", folder ? folder : "the journal in memory",
             folder ? "/journal.sqlite" : "");
    if (open_file(journal, folder, error)) return journal;
    journal_close(journal);
    return NULL;
}

bool journal_accept(Journal *journal, Error *error) {
    database_enter(journal, false);
    sqlite3_db_config(journal->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    execute(journal,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
            "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 2000000");
    return database_leave(journal, error);
}

void journal_close(Journal *journal) {
    if (!journal) return;
    for (size_t i = 0; i < CACHED_STATEMENTS; i++) sqlite3_finalize(journal->cache[i].statement);
    sqlite3_close(journal->db);
    if (journal->folder >= 0) close(journal->folder);
    pthread_mutex_destroy(&journal->lock);
    free(journal);
}
