#include "journal/journal.h"

#include <inttypes.h>

#include "base/entropy.h"
#include "base/text.h"
#include "journal/database.h"

/* In the queries, `kind >= 4` selects both kinds of checkpoint, and `kind < 5` leaves out
 * ENTRY_CHECKPOINT. */
#define ENTRY_COLUMNS "seq, kind, at, sender, checksum, body"

static void copy_text(char *out, size_t capacity, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    text_copy(out, capacity, text ? text : "");
    text_make_printable(out);
}

/* SQLite checks its own structure, but not the values in it. */
static int64_t checksum_of_row(const uint64_t *numbers, size_t count, const char *text) {
    Buffer row = {0};
    for (size_t i = 0; i < count; i++) pack_u64(&row, numbers[i]);
    pack_text(&row, text);
    uint64_t checksum = pack_checksum(row.data, row.size);
    buffer_free(&row);
    return (int64_t)checksum;
}

static int64_t checksum_of_lease(int64_t id, const Lease *lease) {
    const uint64_t numbers[] = {(uint64_t)id, lease->seq, lease->hits, lease->closed};
    return checksum_of_row(numbers, COUNT_OF(numbers), "");
}

static int64_t checksum_of_entry(const Entry *entry) {
    const uint64_t numbers[] = {entry->seq, entry->kind, (uint64_t)entry->at_ms,
                                pack_checksum(entry->body.data, entry->body.size)};
    return checksum_of_row(numbers, COUNT_OF(numbers), entry->sender);
}

bool journal_list(Journal *journal, TableRecord **records, size_t *count, Error *error) {
    *records = NULL;
    *count = 0;
    database_enter(journal, false);
    sqlite3_stmt *row = database_prepare(
        journal,
        "SELECT id, name, history, lease_seq, lease_hits, closed, checksum FROM tables ORDER BY id",
        "");
    while (database_next(journal, row)) {
        *records = memory_resize(*records, *count + 1, sizeof(TableRecord));
        TableRecord *record = &(*records)[(*count)++];
        record->id = sqlite3_column_int64(row, 0);
        copy_text(record->name, sizeof record->name, row, 1);
        copy_text(record->history, sizeof record->history, row, 2);
        record->lease = (Lease){(uint64_t)sqlite3_column_int64(row, 3),
                                (uint64_t)sqlite3_column_int64(row, 4), sqlite3_column_int(row, 5)};
        record->damaged =
            checksum_of_lease(record->id, &record->lease) != sqlite3_column_int64(row, 6);
    }
    return database_leave(journal, error);
}

static void store_write(Journal *journal, const JournalWrite *write) {
    const Lease *lease = &write->lease;
    DATABASE_RUN(
        journal,
        "UPDATE tables SET lease_seq = ?, lease_hits = ?, closed = ?, checksum = ? WHERE id = ?",
        "iiiii", (int64_t)lease->seq, (int64_t)lease->hits, (int64_t)lease->closed,
        checksum_of_lease(write->id, lease), write->id);
    if (sqlite3_changes(journal->db) == 0) return; /* The table has been removed. */
    DATABASE_RUN(journal, "DELETE FROM entries WHERE table_id = ? AND seq > ?", "ii", write->id,
                 (int64_t)lease->seq);
    LIST_EACH(link, &write->entries) {
        const Entry *entry = CONTAINER_OF(link, Entry, link);
        DATABASE_RUN(journal,
                     "REPLACE INTO entries (table_id, " ENTRY_COLUMNS
                     ") VALUES (?, ?, ?, ?, ?, ?, ?)",
                     "iiiisib", write->id, (int64_t)entry->seq, (int64_t)entry->kind, entry->at_ms,
                     entry->sender, checksum_of_entry(entry), &entry->body);
    }
}

bool journal_add(Journal *journal, const char *name, const Table *table, int64_t at_ms,
                 TableRecord *record, Error *error) {
    *record = (TableRecord){
        .lease = {table->status.seq, world_hits(world_stats(table->world)) + 1, true}};
    text_copy(record->name, sizeof record->name, name);
    entropy_hex(record->history, sizeof record->history);
    JournalWrite write = {.lease = record->lease};
    entry_add_checkpoint(&write.entries, ENTRY_RUN, table, at_ms);

    database_enter(journal, true);
    write.id = record->id = DATABASE_RUN(
        journal, "INSERT OR IGNORE INTO tables VALUES (NULL, ?, ?, 0, 0, 1, 0) RETURNING id", "ss",
        name, record->history);
    store_write(journal, &write);
    bool ok = database_leave(journal, error);
    entries_clear(&write.entries);
    return ok && (record->id != 0 ||
                  error_set(error, ERROR_CONFLICT, "there is already a table \"%s\"", name));
}

bool journal_remove(Journal *journal, int64_t id, Error *error) {
    database_enter(journal, true);
    DATABASE_RUN(journal, "DELETE FROM entries WHERE table_id = ?", "i", id);
    DATABASE_RUN(journal, "DELETE FROM tables WHERE id = ?", "i", id);
    return database_leave(journal, error);
}

bool journal_write(Journal *journal, const List *writes, Error *error) {
    database_enter(journal, true);
    LIST_EACH(link, writes) store_write(journal, CONTAINER_OF(link, JournalWrite, link));
    /* With nothing to store, a harmless change makes the commit reach the disk. */
    if (!writes->first) DATABASE_RUN(journal, "UPDATE sqlite_sequence SET seq = seq + 1", "");
    return database_leave(journal, error);
}

static uint64_t first_seq(Journal *journal, int64_t id) {
    return (uint64_t)DATABASE_RUN(journal, "SELECT min(seq) FROM entries WHERE table_id = ?", "i",
                                  id);
}

bool journal_first_seq(Journal *journal, int64_t id, uint64_t *seq, Error *error) {
    database_enter(journal, false);
    *seq = first_seq(journal, id);
    return database_leave(journal, error);
}

/* Appends an entry for each row. Returns the seq of the last one, or 0 if there was none. */
static uint64_t read_entries(Journal *journal, sqlite3_stmt *row, List *entries) {
    uint64_t seq = 0;
    while (database_next(journal, row)) {
        seq = (uint64_t)sqlite3_column_int64(row, 0);
        Entry *entry = entry_add(entries, (EntryKind)sqlite3_column_int(row, 1), seq,
                                 sqlite3_column_int64(row, 2));
        copy_text(entry->sender, sizeof entry->sender, row, 3);
        const void *body = sqlite3_column_blob(row, 5);
        buffer_add(&entry->body, body, (size_t)sqlite3_column_bytes(row, 5));
        if (checksum_of_entry(entry) == sqlite3_column_int64(row, 4)) continue;
        journal->failed = true;
        error_invalid(&journal->failure, "", "%s is damaged at seq %" PRIu64, journal->path, seq);
    }
    return seq;
}

/* Appends the latest checkpoint at or before `seq`, or else the oldest. */
static bool read_checkpoint(Journal *journal, int64_t id, uint64_t seq, List *entries,
                            Error *error) {
    database_enter(journal, false);
    uint64_t first = first_seq(journal, id);
    sqlite3_stmt *row =
        database_prepare(journal,
                         "SELECT " ENTRY_COLUMNS " FROM entries INDEXED BY checkpoints "
                         "WHERE table_id = ? AND kind >= 4 AND seq <= ? ORDER BY seq DESC LIMIT 1",
                         "ii", id, (int64_t)(seq > first ? seq : first));
    bool found = read_entries(journal, row, entries) != 0;
    return database_leave(journal, error) &&
           (found || error_set(error, ERROR_NOT_FOUND, "the table is not in the journal"));
}

/* Finds the first seq in (`after`, `until`] that has entries, and appends them. ENTRY_CHECKPOINTs
 * are left out. Sets `known` to the seq up to which there are no other entries, or to 0 if the
 * history that follows `after` has expired. */
static bool read_next_entries(Journal *journal, int64_t id, uint64_t after, uint64_t until,
                              List *entries, uint64_t *known, Error *error) {
    database_enter(journal, false);
    uint64_t first = first_seq(journal, id);
    *known = 0;
    if (first != 0 && first <= after) {
        sqlite3_stmt *row = database_prepare(
            journal,
            "SELECT " ENTRY_COLUMNS " FROM entries WHERE table_id = ?1 AND kind < 5 AND seq = ("
            "  SELECT seq FROM entries WHERE table_id = ?1 AND kind < 5 AND seq > ?2 AND seq <= ?3"
            "  ORDER BY seq LIMIT 1) ORDER BY kind",
            "iii", id, (int64_t)after, (int64_t)until);
        uint64_t found = read_entries(journal, row, entries);
        *known = found ? found : until;
    }
    return database_leave(journal, error);
}

void journal_set_exempt(Journal *journal, int64_t id, bool exempt) {
    pthread_mutex_lock(&journal->lock);
    size_t i = 0;
    while (i < journal->exempt_count && journal->exempt[i] != id) i++;
    if (i < journal->exempt_count) journal->exempt[i] = journal->exempt[--journal->exempt_count];
    if (exempt) {
        journal->exempt = memory_resize(journal->exempt, journal->exempt_count + 1, sizeof id);
        journal->exempt[journal->exempt_count++] = id;
    }
    pthread_mutex_unlock(&journal->lock);
}

static bool is_exempt(const Journal *journal, int64_t id) {
    for (size_t i = 0; i < journal->exempt_count; i++) {
        if (journal->exempt[i] == id) return true;
    }
    return false;
}

/* One transaction drops at most this many checkpoints, so that other users of the journal never
 * wait long for its lock. */
enum { MAX_DROPS = 64 };

static uint64_t bytes_used(Journal *journal) {
    return (uint64_t)DATABASE_RUN(journal,
                                  "SELECT (page_count - freelist_count) * page_size "
                                  "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                                  "");
}

/* Finds the table whose second checkpoint is oldest and, if that is older than `before_ms`, deletes
 * the entries before it. What remains therefore always begins with a checkpoint. */
static bool drop_oldest(Journal *journal, int64_t before_ms) {
    sqlite3_stmt *row = database_prepare(
        journal,
        "SELECT table_id, seq FROM entries WHERE at < ? AND rowid IN ("
        "  SELECT (SELECT rowid FROM entries INDEXED BY checkpoints"
        "          WHERE table_id = tables.id AND kind >= 4 ORDER BY seq LIMIT 1 OFFSET 1)"
        "  FROM tables) ORDER BY at",
        "i", before_ms);
    do {
        if (!database_next(journal, row)) return false;
    } while (is_exempt(journal, sqlite3_column_int64(row, 0)));
    int64_t id = sqlite3_column_int64(row, 0), seq = sqlite3_column_int64(row, 1);
    sqlite3_reset(row);
    DATABASE_RUN(journal, "DELETE FROM entries WHERE table_id = ? AND seq < ?", "ii", id, seq);
    return true;
}

bool journal_trim(Journal *journal, int64_t before_ms, uint64_t max_bytes, uint64_t *bytes,
                  Error *error) {
    bool ok = true;
    for (int drops = MAX_DROPS; ok && drops == MAX_DROPS;) {
        database_enter(journal, true);
        for (drops = 0; drops < MAX_DROPS; drops++) {
            *bytes = bytes_used(journal);
            if (!drop_oldest(journal, *bytes > max_bytes ? INT64_MAX : before_ms)) break;
        }
        sqlite3_stmt *shrink = database_prepare(journal, "PRAGMA incremental_vacuum(256)", "");
        while (database_next(journal, shrink)) {
        }
        ok = database_leave(journal, error);
    }
    return ok;
}

bool cursor_seek(Cursor *cursor, uint64_t seq, Error *error) {
    List found = {0};
    bool ok = read_checkpoint(cursor->journal, cursor->id, seq, &found, error) &&
              replay_begin(&cursor->replay, CONTAINER_OF(found.first, Entry, link), error);
    entries_clear(&found);
    if (ok) cursor->known = cursor_seq(cursor);
    return ok;
}

void cursor_clear(Cursor *cursor) { replay_clear(&cursor->replay); }

ReplayStatus cursor_step(Cursor *cursor, uint64_t horizon, uint64_t work, Error *error) {
    uint64_t seq = cursor_seq(cursor);
    if (cursor->known <= seq) {
        if (!read_next_entries(cursor->journal, cursor->id, seq, horizon, &cursor->replay.upcoming,
                               &cursor->known, error)) {
            return REPLAY_FAILED;
        }
        if (cursor->known == 0) {
            error_set(error, ERROR_NOT_FOUND, "seq %" PRIu64 " has expired", seq + 1);
            return REPLAY_FAILED;
        }
    }
    return replay_step(&cursor->replay, work, error);
}

Table *cursor_take_table(Cursor *cursor) {
    Table *table = cursor->replay.table;
    cursor->replay.table = NULL;
    cursor_clear(cursor);
    return table;
}

/* A stuck table stopped ticking, whatever its lease allowed, unless a later command freed it. So it
 * has `stopped` if the journal has no later entry. */
static bool find_stop(Cursor *cursor, uint64_t horizon, bool *stopped, Error *error) {
    List later = {0};
    uint64_t known;
    bool ok = read_next_entries(cursor->journal, cursor->id, cursor_seq(cursor), horizon, &later,
                                &known, error);
    *stopped = !later.first;
    entries_clear(&later);
    return ok;
}

Table *cursor_recover(Journal *journal, const TableRecord *record, SceneCheck check, Error *error) {
    if (record->damaged) {
        error_invalid(error, "", "%s is damaged at table %s", journal->path, record->name);
        return NULL;
    }
    const Lease *lease = &record->lease;
    Cursor cursor = {.journal = journal, .id = record->id, .replay = {.check = check}};
    bool ok = cursor_seek(&cursor, lease->seq, error), stopped = false;
    while (ok && !stopped && cursor_seq(&cursor) < lease->seq) {
        cursor.replay.table->hit_limit = lease->hits;
        if (cursor.replay.table->stuck) ok = find_stop(&cursor, lease->seq, &stopped, error);
        if (!ok || stopped) break;
        ReplayStatus status = cursor_step(&cursor, lease->seq, WORLD_NO_LIMIT, error);
        ok = status != REPLAY_FAILED;
        stopped = status == REPLAY_WORKING;
    }
    if (ok) return cursor_take_table(&cursor);
    cursor_clear(&cursor);
    error_prefix(error, "cannot bring back table %s: ", record->name);
    return NULL;
}
