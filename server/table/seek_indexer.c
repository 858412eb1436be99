#include "server/table/seek_indexer.h"

#include "base/memory.h"

#define SLICE_NS (5 * NS_PER_MS)
/* Checkpoints are this much work apart, counted in states and hits. */
enum { SPACING = 50000, SPACING_PER_BALL = 200 };

struct SeekIndexer {
    Job job;
    atomic_uint references; /* The job's and the owner's. */
    const LoadedRecording *recording;
    Cursor cursor;
    uint64_t work; /* Since the last checkpoint. */
    uint64_t hits;
};

static bool note_state(SeekIndexer *indexer, Error *error) {
    const Replay *replay = &indexer->cursor.replay;
    const Table *table = replay->table;
    uint64_t hits = world_hits(world_stats(table->world));
    bool goes_on = indexer->hits <= hits && !entries_find(&replay->latest, ENTRY_RUN);
    indexer->work = goes_on ? indexer->work + 1 + (hits - indexer->hits) : 0;
    indexer->hits = hits;
    if (indexer->work < SPACING + SPACING_PER_BALL * (uint64_t)table->status.count) return true;
    indexer->work = 0;
    List entries = {0};
    entry_add_checkpoint(&entries, ENTRY_CHECKPOINT, table, anchor_predict(replay->anchor, table));
    return loaded_recording_store(indexer->recording, &entries, error);
}

/* False once there is no more to do. A fault is left for the player to meet and report. */
static bool advance(SeekIndexer *indexer) {
    Cursor *cursor = &indexer->cursor;
    Error unused;
    if (!cursor->replay.table)
        return cursor_seek(cursor, loaded_recording_first(indexer->recording), &unused);
    if (cursor_seq(cursor) == loaded_recording_last(indexer->recording)) return false;
    ReplayStatus status = loaded_recording_step(indexer->recording, cursor, &unused);
    return status == REPLAY_STEPPED ? note_state(indexer, &unused) : status == REPLAY_WORKING;
}

static uint64_t run(Job *job) {
    SeekIndexer *indexer = CONTAINER_OF(job, SeekIndexer, job);
    for (uint64_t end_ns = clock_now_ns() + SLICE_NS; clock_now_ns() < end_ns;) {
        if (atomic_load(&indexer->references) < 2 || !advance(indexer)) return JOB_FINISHED;
    }
    return 0;
}

void seek_indexer_dismiss(SeekIndexer *indexer) {
    if (atomic_fetch_sub(&indexer->references, 1) == 1) free(indexer);
}

static void finish(Job *job) {
    SeekIndexer *indexer = CONTAINER_OF(job, SeekIndexer, job);
    cursor_clear(&indexer->cursor);
    seek_indexer_dismiss(indexer);
}

SeekIndexer *seek_indexer_start(const LoadedRecording *recording, Workers *workers) {
    SeekIndexer *indexer = NEW(SeekIndexer);
    indexer->job = (Job){.run = run, .finish = finish};
    atomic_init(&indexer->references, 2);
    indexer->recording = recording;
    indexer->cursor = loaded_recording_cursor(recording);
    workers_add(workers, &indexer->job);
    return indexer;
}
