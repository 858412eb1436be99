#include "server/table/loaded_recording.h"

#include <inttypes.h>

#include "base/memory.h"

enum { WORK_PER_STEP = 1000 };

void loaded_recording_destroy(LoadedRecording *recording) {
    if (!recording) return;
    journal_close(recording->journal);
    free(recording->spans);
    free(recording);
}

const Span *loaded_recording_span(const LoadedRecording *recording, uint64_t seq) {
    for (size_t i = 0; i < recording->count; i++) {
        if (seq <= recording->spans[i].last) return &recording->spans[i];
    }
    return NULL;
}

bool loaded_recording_check_seq(const LoadedRecording *recording, uint64_t seq, Error *error) {
    const Span *span = loaded_recording_span(recording, seq);
    if (span && span->first <= seq) return true;
    if (span && span != recording->spans) {
        return error_set(error, ERROR_NOT_FOUND,
                         "seq %" PRIu64 " is in a gap of the recording, from %" PRIu64
                         " to %" PRIu64,
                         seq, span[-1].last + 1, span->first - 1);
    }
    return error_set(error, ERROR_NOT_FOUND,
                     "seq %" PRIu64 " is outside the recording, which goes from %" PRIu64
                     " to %" PRIu64,
                     seq, loaded_recording_first(recording), loaded_recording_last(recording));
}

bool loaded_recording_store(const LoadedRecording *recording, List *entries, Error *error) {
    JournalWrite write = {
        .id = recording->record.id, .entries = *entries, .lease = {.seq = INT64_MAX}};
    List writes = {0};
    list_append(&writes, &write.link);
    bool ok = !entries->first || journal_write(recording->journal, &writes, error);
    entries_clear(entries);
    return ok;
}

Cursor loaded_recording_cursor(const LoadedRecording *recording) {
    return (Cursor){.journal = recording->journal, .id = recording->record.id};
}

ReplayStatus loaded_recording_step(const LoadedRecording *recording, Cursor *cursor, Error *error) {
    uint64_t next = cursor_seq(cursor) + 1;
    const Span *span = loaded_recording_span(recording, next);
    if (span->first <= cursor_seq(cursor))
        return cursor_step(cursor, span->last, WORK_PER_STEP, error);
    return cursor_seek(cursor, span->first, error) ? REPLAY_STEPPED : REPLAY_FAILED;
}
