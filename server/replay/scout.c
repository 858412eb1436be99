#include "replay/scout.h"

#include "base/memory.h"

#define SLICE_NS (5 * NS_PER_MS)
/* Checkpoints are this much work apart, counted in states and hits. */
enum { SPACING = 50000, SPACING_PER_BALL = 200 };

struct Scout {
    Job job;
    atomic_uint references; /* The job's and the owner's. */
    const Tape *tape;
    Cursor cursor;
    uint64_t work; /* Since the last checkpoint. */
    uint64_t hits;
};

static bool note_state(Scout *scout, Error *error) {
    const Replay *replay = &scout->cursor.replay;
    const Table *table = replay->table;
    uint64_t hits = world_hits(world_stats(table->world));
    bool goes_on = scout->hits <= hits && !entries_find(&replay->latest, ENTRY_RUN);
    scout->work = goes_on ? scout->work + 1 + (hits - scout->hits) : 0;
    scout->hits = hits;
    if (scout->work < SPACING + SPACING_PER_BALL * (uint64_t)table->status.count) return true;
    scout->work = 0;
    List entries = {0};
    entry_add_checkpoint(&entries, ENTRY_CHECKPOINT, table, anchor_predict(replay->anchor, table));
    return tape_store(scout->tape, &entries, error);
}

/* False once there is no more to do. A fault is left for the player to meet and report. */
static bool advance(Scout *scout) {
    Cursor *cursor = &scout->cursor;
    Error unused;
    if (!cursor->replay.table) return cursor_seek(cursor, tape_first(scout->tape), &unused);
    if (cursor_seq(cursor) == tape_last(scout->tape)) return false;
    ReplayStatus status = tape_step(scout->tape, cursor, &unused);
    return status == REPLAY_STEPPED ? note_state(scout, &unused) : status == REPLAY_WORKING;
}

static uint64_t run(Job *job) {
    Scout *scout = CONTAINER_OF(job, Scout, job);
    for (uint64_t end_ns = clock_now_ns() + SLICE_NS; clock_now_ns() < end_ns;) {
        if (atomic_load(&scout->references) < 2 || !advance(scout)) return JOB_FINISHED;
    }
    return 0;
}

void scout_dismiss(Scout *scout) {
    if (atomic_fetch_sub(&scout->references, 1) == 1) free(scout);
}

static void finish(Job *job) {
    Scout *scout = CONTAINER_OF(job, Scout, job);
    cursor_clear(&scout->cursor);
    scout_dismiss(scout);
}

Scout *scout_start(const Tape *tape, Pool *pool) {
    Scout *scout = NEW(Scout);
    scout->job = (Job){.run = run, .finish = finish};
    atomic_init(&scout->references, 2);
    scout->tape = tape;
    scout->cursor = tape_cursor(tape);
    pool_add(pool, &scout->job);
    return scout;
}
