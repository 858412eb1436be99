#include "feed/transcript.h"

#include "journal/entry_text.h"
#include "wire/cloth.h"

#define BATCH_NS (5 * NS_PER_MS)
enum { BATCH_BYTES = 1 << 18, WORK_PER_STEP = 2000 };

typedef struct {
    Link link;
    Message *message;
} Line;

Transcript transcript_begin(Journal *journal, const Ledger *ledger, const Query *query,
                            uint64_t present) {
    return (Transcript){.ledger = ledger,
                        .query = *query,
                        .cursor = {.journal = journal, .id = ledger->id},
                        .start = query->has_after ? query->after : present,
                        .delivered = query->has_after ? query->after : present - 1};
}

Message *transcript_take_line(List *lines) {
    Line *line = CONTAINER_OF(list_take(lines), Line, link);
    Message *message = line->message;
    free(line);
    return message;
}

void transcript_clear(Transcript *transcript) {
    while (transcript->lines.first) message_release(transcript_take_line(&transcript->lines));
    cursor_clear(&transcript->cursor);
}

bool transcript_is_behind(const Transcript *transcript, uint64_t horizon) {
    return transcript->announced ? transcript->delivered < horizon : transcript->start <= horizon;
}

static void add_line(Transcript *transcript, Buffer *text) {
    Line *line = NEW(Line);
    line->message = message_finish(text);
    transcript->batch_bytes += line->message->size;
    list_append(&transcript->lines, &line->link);
}

static void add_checkpoint(Transcript *transcript) {
    if (!query_wants(&transcript->query, TYPE_CHECKPOINT)) return;
    const Replay *replay = &transcript->cursor.replay;
    CheckpointLabel label = {transcript->ledger->name, transcript->ledger->history,
                             transcript->query.every};
    Buffer text = message_begin();
    entry_write_checkpoint(&text, replay->table, &label,
                           anchor_predict(replay->anchor, replay->table));
    add_line(transcript, &text);
}

/* The present state, if the reader needs it, after its scene, if that is new. */
static void add_state(Transcript *transcript) {
    const Query *query = &transcript->query;
    const TableStatus *status = &transcript->cursor.replay.table->status;
    bool scene =
        status->scene_revision != transcript->scene_revision && query_wants(query, TYPE_SCENE);
    bool wanted = status->seq > transcript->delivered && status->seq % query->every == 0 &&
                  query_wants(query, TYPE_STATE);
    transcript->scene_revision = status->scene_revision;
    transcript->delivered = status->seq;
    if (!scene && !wanted) return;

    State *state = replay_state(&transcript->cursor.replay);
    WireStyle style = {.exact = true, .without_balls = query->without_balls};
    if (scene) {
        Buffer text = message_begin();
        wire_scene(&text, state, style);
        add_line(transcript, &text);
    }
    if (wanted) {
        Buffer text = message_begin();
        wire_state(&text, state, style);
        add_line(transcript, &text);
    }
    state_release(state);
}

/* The balls that fell during the last step; or, if `told`, only notes how many have. */
static void add_drops(Transcript *transcript, bool told) {
    const Replay *replay = &transcript->cursor.replay;
    uint64_t drops = world_stats(replay->table->world).drops;
    if (!told && transcript->drops < drops && query_wants(&transcript->query, TYPE_POCKET)) {
        State *state = replay_state(replay);
        while (transcript->drops < drops) {
            Buffer text = message_begin();
            if (wire_drop(&text, state, ++transcript->drops)) add_line(transcript, &text);
            buffer_free(&text);
        }
        state_release(state);
    }
    transcript->drops = drops;
}

static void announce(Transcript *transcript) {
    uint64_t seq = cursor_seq(&transcript->cursor);
    if (seq > transcript->delivered + 1 && query_wants(&transcript->query, TYPE_GAP)) {
        Buffer text = message_begin();
        wire_gap(&text, transcript->delivered + 1, seq - 1);
        add_line(transcript, &text);
    }
    transcript->announced = true;
    transcript->scene_revision = 0;
    add_drops(transcript, true);
    add_checkpoint(transcript);
    add_state(transcript);
}

static void add_step(Transcript *transcript) {
    LIST_EACH(link, &transcript->cursor.replay.latest) {
        const Entry *entry = CONTAINER_OF(link, Entry, link);
        if (entry->kind == ENTRY_RUN) add_checkpoint(transcript);
        if (entry->kind > ENTRY_CUT) continue;
        if (!query_wants(&transcript->query, entry->kind == ENTRY_CUT ? TYPE_CUT : TYPE_COMMAND))
            continue;
        Buffer text = message_begin();
        entry_write(&text, entry);
        add_line(transcript, &text);
    }
    add_drops(transcript, entries_find(&transcript->cursor.replay.latest, ENTRY_RUN) != NULL);
    add_state(transcript);
}

static bool advance(Transcript *transcript, Error *error) {
    Cursor *cursor = &transcript->cursor;
    if (!cursor->replay.table && !cursor_seek(cursor, transcript->start, error)) return false;
    bool arrived = !transcript->announced && cursor_seq(cursor) >= transcript->start;
    ReplayStatus status =
        arrived ? REPLAY_STEPPED : cursor_step(cursor, transcript->horizon, WORK_PER_STEP, error);
    if (status == REPLAY_FAILED && error->code == ERROR_NOT_FOUND) { /* History expired under us. */
        if (transcript->announced) transcript->start = transcript->delivered + 1;
        transcript->announced = false;
        cursor_clear(cursor);
        return true;
    }
    if (status != REPLAY_STEPPED) return status == REPLAY_WORKING;
    if (cursor_seq(cursor) == transcript->newest.seq) cursor->replay.anchor = transcript->newest;
    if (transcript->announced) add_step(transcript);
    if (arrived) announce(transcript);
    return true;
}

void transcript_continue(Transcript *transcript) {
    uint64_t end_ns = clock_now_ns() + BATCH_NS;
    transcript->batch_bytes = 0;
    Error error;
    while (!transcript->failed && transcript_is_behind(transcript, transcript->horizon) &&
           transcript->batch_bytes < BATCH_BYTES && clock_now_ns() < end_ns) {
        transcript->failed = !advance(transcript, &error);
    }
    if (!transcript->failed) return;
    Buffer text = message_begin();
    wire_refusal(&text, "", &error);
    add_line(transcript, &text);
}
