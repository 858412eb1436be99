#include "journal/cursor.h"

#include <inttypes.h>

bool cursor_seek(Cursor *cursor, uint64_t seq, Error *error) {
    List found = {0};
    bool ok = journal_read_checkpoint(cursor->journal, cursor->id, seq, &found, error) &&
              replay_begin(&cursor->replay, CONTAINER_OF(found.first, Entry, link), error);
    entries_clear(&found);
    if (ok) cursor->known = cursor_seq(cursor);
    return ok;
}

void cursor_clear(Cursor *cursor) { replay_clear(&cursor->replay); }

ReplayStatus cursor_step(Cursor *cursor, uint64_t horizon, uint64_t work, Error *error) {
    uint64_t seq = cursor_seq(cursor);
    if (cursor->known <= seq) {
        if (!journal_read_next(cursor->journal, cursor->id, seq, horizon, &cursor->replay.upcoming,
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
    bool ok = journal_read_next(cursor->journal, cursor->id, cursor_seq(cursor), horizon, &later,
                                &known, error);
    *stopped = !later.first;
    entries_clear(&later);
    return ok;
}

Table *cursor_recover(Journal *journal, const TableRecord *record, SceneCheck check, Error *error) {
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
