#include "replay/tape.h"

#include <inttypes.h>

#include "base/memory.h"

enum { WORK_PER_STEP = 1000 };

void tape_destroy(Tape *tape) {
    if (!tape) return;
    journal_close(tape->journal);
    free(tape->spans);
    free(tape);
}

const Span *tape_span(const Tape *tape, uint64_t seq) {
    for (size_t i = 0; i < tape->count; i++) {
        if (seq <= tape->spans[i].last) return &tape->spans[i];
    }
    return NULL;
}

bool tape_check_seq(const Tape *tape, uint64_t seq, Error *error) {
    const Span *span = tape_span(tape, seq);
    if (span && span->first <= seq) return true;
    if (span && span != tape->spans) {
        return error_set(error, ERROR_NOT_FOUND,
                         "seq %" PRIu64 " is in a gap of the recording, from %" PRIu64
                         " to %" PRIu64,
                         seq, span[-1].last + 1, span->first - 1);
    }
    return error_set(error, ERROR_NOT_FOUND,
                     "seq %" PRIu64 " is outside the recording, which goes from %" PRIu64
                     " to %" PRIu64,
                     seq, tape_first(tape), tape_last(tape));
}

bool tape_store(const Tape *tape, List *entries, Error *error) {
    JournalWrite write = {.id = tape->ledger.id, .entries = *entries, .lease = {.seq = INT64_MAX}};
    List writes = {0};
    list_append(&writes, &write.link);
    bool ok = !entries->first || journal_write(tape->journal, &writes, error);
    entries_clear(entries);
    return ok;
}

Cursor tape_cursor(const Tape *tape) {
    return (Cursor){.journal = tape->journal, .id = tape->ledger.id};
}

ReplayStatus tape_step(const Tape *tape, Cursor *cursor, Error *error) {
    uint64_t next = cursor_seq(cursor) + 1;
    const Span *span = tape_span(tape, next);
    if (span->first <= cursor_seq(cursor))
        return cursor_step(cursor, span->last, WORK_PER_STEP, error);
    return cursor_seek(cursor, span->first, error) ? REPLAY_STEPPED : REPLAY_FAILED;
}
