#include "server/table/motion_recorder.h"

void motion_recorder_arm(MotionRecorder *motion_recorder, World *world) {
    MotionLog *log = &motion_recorder->log;
    bool wanted = atomic_load_explicit(motion_recorder->followers, memory_order_relaxed) > 0;
    size_t capacity = wanted ? max_changes(&motion_recorder->last) : 0;
    if (capacity != log->capacity)
        log->motions = memory_resize(log->motions, capacity, sizeof(Motion));
    log->capacity = capacity;
    log->count = 0;
    world_track(world, wanted ? log : NULL);
}

void motion_recorder_fill(MotionRecorder *motion_recorder, World *world, State *state) {
    const MotionLog *log = &motion_recorder->log;
    const TableStatus *last = &motion_recorder->last, *status = &state->status;
    bool same_run = last->run == status->run && last->seq < status->seq;
    state->only_ticked = same_run && status->seq - last->seq == status->tick - last->tick;
    if (world_track(world, NULL) == log && same_run && motion_log_is_whole(log)) {
        state->since_seq = last->seq;
        state->since_t = last->t;
        state->changes = (MotionLog){memory_copy(log->motions, log->count * sizeof(Motion)),
                                     log->count, log->count};
    }
    motion_recorder->last = *status;
    motion_recorder_arm(motion_recorder, world);
}

void motion_recorder_clear(MotionRecorder *motion_recorder) {
    free(motion_recorder->log.motions);
    motion_recorder->log = (MotionLog){0};
}
