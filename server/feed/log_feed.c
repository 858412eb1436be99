#include "server/feed/log_feed.h"

#include "journal/entry_text.h"
#include "server/runtime/budget.h"
#include "wire/cloth.h"

#define BATCH_NS (5 * NS_PER_MS)
enum { BATCH_BYTES = 1 << 18, WORK_PER_STEP = 2000 };

typedef struct {
    Link link;
    Message *message;
} Line;

LogEncoder log_encoder_begin(Journal *journal, const TableRecord *record, const Query *query,
                             uint64_t present) {
    return (LogEncoder){.record = record,
                        .query = *query,
                        .cursor = {.journal = journal, .id = record->id},
                        .start = query->has_after ? query->after : present,
                        .delivered = query->has_after ? query->after : present - 1};
}

Message *log_encoder_take_line(List *lines) {
    Line *line = CONTAINER_OF(list_take(lines), Line, link);
    Message *message = line->message;
    free(line);
    return message;
}

void log_encoder_clear(LogEncoder *encoder) {
    while (encoder->lines.first) message_release(log_encoder_take_line(&encoder->lines));
    cursor_clear(&encoder->cursor);
}

bool log_encoder_is_behind(const LogEncoder *encoder, uint64_t horizon) {
    return encoder->announced ? encoder->delivered < horizon : encoder->start <= horizon;
}

static void add_line(LogEncoder *encoder, Buffer *text, MessageType type) {
    Line *line = NEW(Line);
    line->message = message_finish_as(text, type);
    encoder->batch_bytes += line->message->size;
    list_append(&encoder->lines, &line->link);
}

static void add_checkpoint(LogEncoder *encoder) {
    if (!query_wants(&encoder->query, TYPE_CHECKPOINT)) return;
    const Replay *replay = &encoder->cursor.replay;
    CheckpointLabel label = {encoder->record->name, encoder->record->history, encoder->query.every};
    Buffer text = message_begin();
    entry_write_checkpoint(&text, replay->table, &label,
                           anchor_predict(replay->anchor, replay->table));
    add_line(encoder, &text, TYPE_CHECKPOINT);
}

/* The present state, if the reader needs it, after its scene, if that is new. */
static void add_state(LogEncoder *encoder) {
    const Query *query = &encoder->query;
    const TableStatus *status = &encoder->cursor.replay.table->status;
    bool scene =
        status->scene_revision != encoder->scene_revision && query_wants(query, TYPE_SCENE);
    bool wanted = status->seq > encoder->delivered && status->seq % query->every == 0 &&
                  query_wants(query, TYPE_STATE);
    encoder->scene_revision = status->scene_revision;
    encoder->delivered = status->seq;
    if (!scene && !wanted) return;

    State *state = replay_state(&encoder->cursor.replay);
    WireStyle style = {.exact = true, .without_balls = query->without_balls};
    if (scene) {
        Buffer text = message_begin();
        wire_scene(&text, state, style);
        add_line(encoder, &text, TYPE_SCENE);
    }
    if (wanted) {
        Buffer text = message_begin();
        wire_state(&text, state, style);
        add_line(encoder, &text, TYPE_STATE);
    }
    state_release(state);
}

/* The balls that fell during the last step; or, if `told`, only notes how many have. */
static void add_drops(LogEncoder *encoder, bool told) {
    const Replay *replay = &encoder->cursor.replay;
    uint64_t drops = world_stats(replay->table->world).drops;
    if (!told && encoder->drops < drops && query_wants(&encoder->query, TYPE_POCKET)) {
        State *state = replay_state(replay);
        while (encoder->drops < drops) {
            Buffer text = message_begin();
            if (wire_drop(&text, state, ++encoder->drops)) add_line(encoder, &text, TYPE_POCKET);
            buffer_free(&text);
        }
        state_release(state);
    }
    encoder->drops = drops;
}

static void announce(LogEncoder *encoder) {
    uint64_t seq = cursor_seq(&encoder->cursor);
    if (seq > encoder->delivered + 1 && query_wants(&encoder->query, TYPE_GAP)) {
        Buffer text = message_begin();
        wire_gap(&text, encoder->delivered + 1, seq - 1);
        add_line(encoder, &text, TYPE_GAP);
    }
    encoder->announced = true;
    encoder->scene_revision = 0;
    add_drops(encoder, true);
    add_checkpoint(encoder);
    add_state(encoder);
}

static void add_step(LogEncoder *encoder) {
    LIST_EACH(link, &encoder->cursor.replay.latest) {
        const Entry *entry = CONTAINER_OF(link, Entry, link);
        if (entry->kind == ENTRY_RUN) add_checkpoint(encoder);
        if (entry->kind > ENTRY_CUT) continue;
        MessageType type = entry->kind == ENTRY_CUT ? TYPE_CUT : TYPE_COMMAND;
        if (!query_wants(&encoder->query, type)) continue;
        Buffer text = message_begin();
        entry_write(&text, entry);
        add_line(encoder, &text, type);
    }
    add_drops(encoder, entries_find(&encoder->cursor.replay.latest, ENTRY_RUN) != NULL);
    add_state(encoder);
}

static bool advance(LogEncoder *encoder, Error *error) {
    Cursor *cursor = &encoder->cursor;
    if (!cursor->replay.table && !cursor_seek(cursor, encoder->start, error)) return false;
    bool arrived = !encoder->announced && cursor_seq(cursor) >= encoder->start;
    ReplayStatus status =
        arrived ? REPLAY_STEPPED : cursor_step(cursor, encoder->horizon, WORK_PER_STEP, error);
    if (status == REPLAY_FAILED && error->code == ERROR_NOT_FOUND) { /* History expired under us. */
        if (encoder->announced) encoder->start = encoder->delivered + 1;
        encoder->announced = false;
        cursor_clear(cursor);
        return true;
    }
    if (status != REPLAY_STEPPED) return status == REPLAY_WORKING;
    if (cursor_seq(cursor) == encoder->newest.seq) cursor->replay.anchor = encoder->newest;
    if (encoder->announced) add_step(encoder);
    if (arrived) announce(encoder);
    return true;
}

void log_encoder_continue(LogEncoder *encoder) {
    uint64_t end_ns = clock_now_ns() + BATCH_NS;
    encoder->batch_bytes = 0;
    Error error;
    while (!encoder->failed && log_encoder_is_behind(encoder, encoder->horizon) &&
           encoder->batch_bytes < BATCH_BYTES && clock_now_ns() < end_ns) {
        encoder->failed = !advance(encoder, &error);
    }
    if (!encoder->failed) return;
    Buffer text = message_begin();
    wire_refusal(&text, "", &error);
    add_line(encoder, &text, TYPE_REPLY);
}

typedef struct {
    Feed feed;
    Channel *channel; /* Ours too, since a worker may outlast the subscriber. */
    List ready;       /* Lines. The next batch is made only when they have all been pulled. */

    AsyncWork async;
    bool busy, abandoned;
    LogEncoder encoder; /* The worker's, while busy. */
    Claim memory;       /* Likewise. */
} LogFeed;

static void release(LogFeed *self) {
    log_encoder_clear(&self->encoder);
    claim_set(&self->memory, 0);
    self->channel->services->usage->loggers--;
    channel_release(self->channel);
    free(self);
}

static void make_batch(AsyncWork *async) {
    log_encoder_continue(&CONTAINER_OF(async, LogFeed, async)->encoder);
}

static void take_batch(AsyncWork *async) {
    LogFeed *self = CONTAINER_OF(async, LogFeed, async);
    self->busy = false;
    if (self->abandoned) {
        release(self);
        return;
    }
    self->ready = self->encoder.lines;
    self->encoder.lines = (List){0};
    self->feed.listener.wake(self->feed.listener.owner);
}

static bool has_news(Feed *feed) {
    const LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    if (self->busy) return false;
    return self->ready.first || self->encoder.failed ||
           log_encoder_is_behind(&self->encoder, self->channel->state->journaled_seq);
}

static Message *pull(Feed *feed) {
    LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    if (!has_news(feed)) return NULL;
    if (self->ready.first) return log_encoder_take_line(&self->ready);
    if (self->encoder.failed) {
        feed->ended = "the log cannot go on";
        return NULL;
    }
    const State *newest = self->channel->state;
    const Table *copy = self->encoder.cursor.replay.table;
    if (copy) claim_set(&self->memory, footprint_of_copy(&copy->setup->scene));
    self->encoder.horizon = newest->journaled_seq;
    self->encoder.newest = (Anchor){newest->status.seq, newest->at_ms};
    self->busy = true;
    async_work_start(self->channel->services->mailbox, self->channel->services->background,
                     &self->async);
    return NULL;
}

static void destroy(Feed *feed) {
    LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    while (self->ready.first) message_release(log_encoder_take_line(&self->ready));
    self->abandoned = true;
    if (!self->busy) release(self);
}

Feed *log_feed_create(Channel *channel, const Query *query) {
    static const FeedKind KIND = {has_news, pull, destroy, NULL};
    LogFeed *self = NEW(LogFeed);
    self->feed.kind = &KIND;
    self->channel = channel_retain(channel);
    self->async = (AsyncWork){.work = make_batch, .done = take_batch};
    self->encoder = log_encoder_begin(channel->services->journal, &channel->record, query,
                                      channel->state->journaled_seq);
    self->memory = (Claim){.share = &channel->services->budget->tables};
    self->encoder.cursor.replay.gate = (Gate){footprint_claim_copy, &self->memory};
    channel->services->usage->loggers++;
    return &self->feed;
}
