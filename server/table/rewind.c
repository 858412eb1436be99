#include "server/table/rewind.h"

#include <inttypes.h>

enum { WORK_PER_STEP = 1000 };

static Table *regenerate(RewindSource source, uint64_t seq, Error *error) {
    Cursor cursor = {.journal = source.journal, .id = source.id, .replay = {.gate = source.gate}};
    bool ok = cursor_seek(&cursor, seq, error);
    if (ok && cursor_seq(&cursor) > seq) {
        ok =
            error_set(error, ERROR_NOT_FOUND, "seq %" PRIu64 " has expired; the oldest is %" PRIu64,
                      seq, cursor_seq(&cursor));
    }
    while (ok && cursor_seq(&cursor) < seq) {
        ok = cursor_step(&cursor, seq, WORK_PER_STEP, error) != REPLAY_FAILED &&
             (!*source.closing || error_set(error, ERROR_UNAVAILABLE, "the table is closing"));
    }
    if (ok) return cursor_take_table(&cursor);
    cursor_clear(&cursor);
    return NULL;
}

bool rewind_plan(RewindSource source, const Table *table, uint64_t seq, Change *change,
                 Error *error) {
    if (seq > table->status.seq) {
        return error_set(error, ERROR_CONFLICT,
                         "seq %" PRIu64 " is yet to come; the newest is %" PRIu64, seq,
                         table->status.seq);
    }
    Table *past = regenerate(source, seq, error);
    return past && change_plan_rewind(table, past, change, error);
}
