#include "feed/state_feed.h"

typedef struct {
    Feed feed;
    Channel *channel;
    uint64_t scene_revision, pace_reports; /* The last that were pulled. */
    /* While a worker encodes a state for us, its seq. We take it even if a newer one has come, or a
     * table that ticks faster than it is encoded would never be seen. */
    uint64_t awaited_seq;
    Message *after_scene; /* The state that goes with the scene just pulled. */
    uint64_t after_scene_seq;
} StateFeed;

static bool has_new_state(const StateFeed *self) {
    return self->channel->state->status.seq > self->feed.seq;
}

static bool has_new_pace(const StateFeed *self) {
    return self->feed.seq > 0 && self->pace_reports != self->channel->pace_reports;
}

static bool has_news(Feed *feed) {
    const StateFeed *self = OWNER(feed, StateFeed, feed);
    return has_new_state(self) || has_new_pace(self);
}

static Message *pull_pace(StateFeed *self) {
    const Pace *pace = &self->channel->pace;
    self->pace_reports = self->channel->pace_reports;
    Buffer text = message_begin();
    wire_pace(&text, pace->late, pace->hz, pace->tick_hz);
    return message_finish(&text);
}

static Message *pull_state(StateFeed *self) {
    if (!self->awaited_seq) self->awaited_seq = self->channel->state->status.seq;
    const Edition *edition = channel_edition(self->channel, (WireStyle){0}, self->awaited_seq);
    if (!edition) return NULL;
    self->awaited_seq = 0;
    if (edition->status.scene_revision == self->scene_revision) {
        self->feed.seq = edition->status.seq;
        return message_retain(edition->state);
    }
    self->scene_revision = edition->status.scene_revision;
    self->after_scene = message_retain(edition->state);
    self->after_scene_seq = edition->status.seq;
    return message_retain(edition->scene);
}

static Message *pull(Feed *feed) {
    StateFeed *self = OWNER(feed, StateFeed, feed);
    Message *message = self->after_scene;
    if (message) {
        self->after_scene = NULL;
        feed->seq = self->after_scene_seq;
        return message;
    }
    if (has_new_pace(self)) return pull_pace(self);
    return has_new_state(self) ? pull_state(self) : NULL;
}

static void destroy(Feed *feed) {
    StateFeed *self = OWNER(feed, StateFeed, feed);
    list_remove(&self->channel->feeds, &feed->link);
    channel_release(self->channel);
    message_release(self->after_scene);
    free(self);
}

Feed *state_feed_create(Channel *channel) {
    static const FeedKind KIND = {has_news, pull, destroy};
    StateFeed *self = NEW(StateFeed);
    self->feed.kind = &KIND;
    self->channel = channel_retain(channel);
    self->pace_reports = channel->pace_reports - channel->pace.late; /* Old news only if bad. */
    list_append(&channel->feeds, &self->feed.link);
    return &self->feed;
}
