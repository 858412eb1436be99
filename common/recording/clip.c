#include "recording/clip.h"

#include "wire/wire.h"

/* Adds the command and the cut of the replay's latest step, which makes `seq`, only once. */
static void add_entries(Clip *clip, Buffer *out, const Replay *replay, uint64_t seq) {
    if (clip->entries_seq == seq) return;
    clip->entries_seq = seq;
    LIST_EACH(link, &replay->latest) {
        const Entry *entry = CONTAINER_OF(link, Entry, link);
        if (entry->kind == ENTRY_COMMAND || entry->kind == ENTRY_CUT) entry_write(out, entry);
    }
}

void clip_add_state(Clip *clip, Buffer *out, const RecordingLabel *source, const Replay *replay,
                    bool follows) {
    const TableStatus *status = &replay->table->status;
    if (follows) add_entries(clip, out, replay, status->seq);
    if (clip->seq > 0 && status->seq > clip->seq + 1) wire_gap(out, clip->seq + 1, status->seq - 1);
    if (!follows || entries_find(&replay->latest, ENTRY_RUN)) {
        CheckpointLabel label = {source->table, source->history, clip->every, clip->events};
        entry_write_checkpoint(out, replay->table, &label,
                               anchor_predict(replay->anchor, replay->table));
    }
    bool scene_is_new = !follows || status->scene_revision != clip->scene_revision;
    bool is_kept = status->seq % clip->every == 0;
    clip->seq = status->seq;
    clip->scene_revision = status->scene_revision;
    if (!scene_is_new && !is_kept) return;
    State *state = replay_state(replay);
    if (scene_is_new) wire_scene(out, state, (WireStyle){.exact = true});
    if (is_kept) wire_state(out, state, (WireStyle){.exact = true});
    state_release(state);
}

void clip_add_event(Clip *clip, Buffer *out, const Replay *replay, const WorldEvent *event) {
    /* The tick that made the first state is before the clip's checkpoint. */
    if (clip->seq == 0 || (!clip->events && event->outcome.kind != EVENT_DROP)) return;
    add_entries(clip, out, replay, replay->table->status.seq + 1);
    wire_event(out, replay->table->status.run, event);
}
