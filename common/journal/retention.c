/* Letting old history go. It goes a checkpoint at a time, so that what is left begins with one. */
#include "journal/database.h"

/* So that one call never keeps the other users of the journal waiting long. */
enum { MAX_DROPS = 64 };

static uint64_t bytes_used(Journal *journal) {
    return (uint64_t)DATABASE_RUN(journal,
                                  "SELECT (page_count - freelist_count) * page_size "
                                  "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                                  "");
}

/* Drops all before the oldest checkpoint that is not its table's first, if that is older than
 * `before_ms`. */
static bool drop_oldest(Journal *journal, int64_t before_ms) {
    sqlite3_stmt *row = database_prepare(
        journal,
        "SELECT table_id, seq FROM entries WHERE at < ? AND rowid IN ("
        "  SELECT (SELECT rowid FROM entries INDEXED BY checkpoints"
        "          WHERE table_id = tables.id AND kind >= 4 ORDER BY seq LIMIT 1 OFFSET 1)"
        "  FROM tables) ORDER BY at LIMIT 1",
        "i", before_ms);
    if (!database_next(journal, row)) return false;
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
