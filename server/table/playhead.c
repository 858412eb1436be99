#include "server/table/playhead.h"

#include <string.h>

#include "base/text.h"

/* Viewers pace themselves by the scene's tick_hz, so it must be the rate that is played. */
static void renew_scene(Playhead *playhead) {
    Setup *recorded = playhead->recorded->setup, *setup = NULL;
    if (playhead->tick_hz > 0) {
        Scene scene = recorded->scene;
        scene_set_number(&scene, KEY_TICK_HZ, playhead->tick_hz);
        Error unused;
        setup = setup_create(&scene, recorded->seed, recorded->count, &unused);
    }
    setup_release(playhead->setup);
    playhead->setup = setup ? setup : setup_retain(recorded);
    playhead->status.scene_revision++;
}

/* Makes the cursor's state the present one. */
static void arrive(Playhead *playhead, bool jumped) {
    State *before = playhead->recorded;
    playhead->recorded = table_state(playhead->cursor.replay.table);
    playhead->at_rest = world_is_at_rest(playhead->cursor.replay.table->world, NULL);
    const TableStatus *now = &playhead->recorded->status;
    TableStatus *status = &playhead->status;
    bool new_run = jumped || now->run != before->status.run;
    if (new_run || now->scene_revision != before->status.scene_revision) renew_scene(playhead);
    if (new_run) playhead->drops_at_start = playhead->recorded->stats.drops;
    state_release(before);
    status->seq++;
    status->run += new_run;
    status->recorded_seq = now->seq;
    status->tick = now->tick;
    status->t = now->t;
    status->dt = now->dt;
    status->count = now->count;
    status->reason[0] = '\0';
}

bool playhead_init(Playhead *playhead, const LoadedRecording *recording, bool running,
                   Error *error) {
    *playhead = (Playhead){.recording = recording,
                           .status = {.running = running},
                           .cursor = loaded_recording_cursor(recording),
                           .seeker = loaded_recording_cursor(recording)};
    return playhead_seek(playhead, loaded_recording_first(recording), error) == REPLAY_STEPPED;
}

void playhead_clear(Playhead *playhead) {
    cursor_clear(&playhead->cursor);
    cursor_clear(&playhead->seeker);
    state_release(playhead->recorded);
    setup_release(playhead->setup);
    *playhead = (Playhead){0};
}

bool playhead_at_end(const Playhead *playhead) {
    return playhead->status.recorded_seq == loaded_recording_last(playhead->recording);
}

/* Works on bringing `cursor` to `seq`. After a failure it is cleared, being in no known state. */
static ReplayStatus approach(const LoadedRecording *recording, Cursor *cursor, uint64_t seq,
                             Error *error) {
    bool ok = cursor->replay.table
                  ? loaded_recording_step(recording, cursor, error) != REPLAY_FAILED
                  : cursor_seek(cursor, seq, error);
    if (ok) return cursor_seq(cursor) >= seq ? REPLAY_STEPPED : REPLAY_WORKING;
    cursor_clear(cursor);
    return REPLAY_FAILED;
}

ReplayStatus playhead_step(Playhead *playhead, Error *error) {
    uint64_t next = playhead->status.recorded_seq + 1;
    uint64_t first = loaded_recording_span(playhead->recording, next)->first;
    bool gap = first > next;
    ReplayStatus status =
        approach(playhead->recording, &playhead->cursor, gap ? first : next, error);
    if (status == REPLAY_STEPPED) arrive(playhead, gap);
    return status;
}

ReplayStatus playhead_seek(Playhead *playhead, uint64_t seq, Error *error) {
    if (seq != playhead->target) cursor_clear(&playhead->seeker);
    playhead->target = seq;
    ReplayStatus status = approach(playhead->recording, &playhead->seeker, seq, error);
    if (status != REPLAY_STEPPED) return status;
    cursor_clear(&playhead->cursor);
    playhead->cursor = playhead->seeker;
    playhead->seeker = loaded_recording_cursor(playhead->recording);
    arrive(playhead, true);
    return status;
}

void playhead_set_running(Playhead *playhead, bool running, const char *reason) {
    TableStatus *status = &playhead->status;
    if (running == status->running && (!reason[0] || strcmp(reason, status->reason) == 0)) return;
    status->running = running;
    text_copy(status->reason, sizeof status->reason, reason);
    status->seq++;
}

void playhead_set_tick_hz(Playhead *playhead, double tick_hz) {
    if (tick_hz == playhead->tick_hz) return;
    playhead->tick_hz = tick_hz;
    renew_scene(playhead);
    playhead->status.seq++;
}

bool playhead_read_speed(const Scene *keys, double *tick_hz, Error *error) {
    KeySet named = keys->given | keys->nulled;
    if (named & ~KEY_BIT(KEY_TICK_HZ)) {
        return error_set(error, ERROR_CONFLICT,
                         "this server plays a recording, so only tick_hz can be set");
    }
    if (named) *tick_hz = keys->given ? scene_number(keys, KEY_TICK_HZ) : 0;
    return true;
}

State *playhead_state(const Playhead *playhead) {
    const State *recorded = playhead->recorded;
    State *state = memory_copy(recorded, state_size(recorded));
    atomic_init(&state->references, 1);
    state->status = playhead->status;
    state->drops_at_start = playhead->drops_at_start;
    state->journaled_seq = playhead->status.seq;
    state->setup = setup_retain(playhead->setup);
    return state;
}
