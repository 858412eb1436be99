#include "core/tracker.h"

void tracker_arm(Tracker *tracker, World *world) {
    MotionLog *log = &tracker->log;
    bool wanted = atomic_load_explicit(tracker->followers, memory_order_relaxed) > 0;
    size_t capacity = wanted ? max_changes(&tracker->last) : 0;
    if (capacity != log->capacity)
        log->motions = memory_resize(log->motions, capacity, sizeof(Motion));
    log->capacity = capacity;
    log->count = 0;
    world_track(world, wanted ? log : NULL);
}

void tracker_fill(Tracker *tracker, World *world, State *state) {
    const MotionLog *log = &tracker->log;
    const TableStatus *last = &tracker->last, *status = &state->status;
    bool same_run = last->run == status->run && last->seq < status->seq;
    state->only_ticked = same_run && status->seq - last->seq == status->tick - last->tick;
    if (world_track(world, NULL) == log && same_run && motion_log_is_whole(log)) {
        state->since_seq = last->seq;
        state->since_t = last->t;
        state->changes = (MotionLog){memory_copy(log->motions, log->count * sizeof(Motion)),
                                     log->count, log->count};
    }
    tracker->last = *status;
    tracker_arm(tracker, world);
}

void tracker_clear(Tracker *tracker) {
    free(tracker->log.motions);
    tracker->log = (MotionLog){0};
}
