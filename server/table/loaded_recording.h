/* The recordings that a server plays. Their entries are kept in a journal of their own, in memory,
 * from which nothing expires; their states are computed again. Any thread may read a tape. */
#pragma once

#include "journal/cursor.h"
#include "server/runtime/log.h"
#include "server/runtime/workers.h"

/* Seqs that follow one another, starting at a checkpoint. */
typedef struct {
    uint64_t first, last;
} Span;

typedef struct LoadedRecording {
    Journal *journal;
    TableRecord record;
    Span *spans; /* At least one, in order, with a gap between each and the next. */
    size_t count;
} LoadedRecording;

/* Accepts NULL. */
void loaded_recording_destroy(LoadedRecording *recording);

static inline uint64_t loaded_recording_first(const LoadedRecording *recording) {
    return recording->spans[0].first;
}
static inline uint64_t loaded_recording_last(const LoadedRecording *recording) {
    return recording->spans[recording->count - 1].last;
}
/* The span that has `seq`, or else the next one. NULL beyond the end. */
const Span *loaded_recording_span(const LoadedRecording *recording, uint64_t seq);
/* Fails unless the tape has that state. */
bool loaded_recording_check_seq(const LoadedRecording *recording, uint64_t seq, Error *error);

/* Stores `entries`, and clears them whatever the result. */
bool loaded_recording_store(const LoadedRecording *recording, List *entries, Error *error);

/* A cursor that has yet to seek. */
Cursor loaded_recording_cursor(const LoadedRecording *recording);
/* Works briefly on the next state, crossing a gap if need be. `cursor` must not be at the end. */
ReplayStatus loaded_recording_step(const LoadedRecording *recording, Cursor *cursor, Error *error);

/* Reads recordings onto a tape. */
/* `paths` is a list of one or more strings, in any order. NULL unless all of them are recordings of
 * one history. */
LoadedRecording *loader_read(const cJSON *paths, Log *log, Error *error);

/* Goes through a tape once, in the background, and leaves checkpoints that make seeking quick. */
typedef struct SeekIndexer SeekIndexer;

/* The tape must outlast the pool. */
SeekIndexer *seek_indexer_start(const LoadedRecording *recording, Workers *workers);
/* Ends its work, if any is left. It frees itself. */
void seek_indexer_dismiss(SeekIndexer *indexer);
