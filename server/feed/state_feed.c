#include "server/feed/state_feed.h"

typedef struct {
    Feed feed;
    uint64_t scene_revision; /* The last that was pulled. */
    TableStatus shown;       /* Of the last state pulled, and when that was due. */
    int64_t shown_at_ms;
    /* While a worker encodes a state for us, its seq. We take it even if a newer one has come, or a
     * table that ticks faster than it is encoded would never be seen. */
    uint64_t awaited_seq;
    Message *state; /* Next to go, after its scene if that is new. */
} StateFeed;

static bool is_thinned_out(const StateFeed *self, const State *state) {
    const TableStatus *status = &state->status, *shown = &self->shown;
    double hz = self->feed.query.hz;
    bool only_ticked = status->seq - shown->seq == status->tick - shown->tick;
    return hz > 0 && shown->seq > 0 && only_ticked && !feed_is_due(state, self->shown_at_ms, hz);
}

static bool has_new_state(const StateFeed *self) {
    const State *state = self->feed.channel->state;
    if (!query_wants(&self->feed.query, TYPE_STATE)) {
        return query_wants(&self->feed.query, TYPE_SCENE) &&
               state->status.scene_revision != self->scene_revision;
    }
    return state->status.seq > self->shown.seq &&
           (self->awaited_seq || !is_thinned_out(self, state));
}

static bool has_news(Feed *feed) {
    const StateFeed *self = CONTAINER_OF(feed, StateFeed, feed);
    return self->state || has_new_state(self) || feed_has_notice(feed);
}

/* Ticks that the reader declined, or that ran at full speed, were never meant to reach it. */
static uint64_t count_skipped(const StateFeed *self, const TableStatus *next) {
    const Query *query = &self->feed.query;
    bool wanted = query->hz == 0 && query_wants(query, TYPE_STATE);
    return wanted && self->shown.running && next->running ? next->seq - self->shown.seq - 1 : 0;
}

/* Takes the newest state into `self->state`, and returns its scene if that must go first. */
static Message *fetch(StateFeed *self) {
    Channel *channel = self->feed.channel;
    const Query *query = &self->feed.query;
    if (!self->awaited_seq) {
        self->awaited_seq = channel->state->status.seq;
        self->shown_at_ms = channel->state->at_ms;
    }
    EditionKind kind = query->without_balls ? EDITION_ROUNDED_BARE : EDITION_ROUNDED;
    const Edition *edition = channel_edition(channel, kind, self->awaited_seq);
    if (!edition) return NULL;
    self->awaited_seq = 0;
    channel->services->usage->skipped_states += count_skipped(self, &edition->status);
    self->shown = edition->status;
    self->feed.run = edition->status.run;
    if (query_wants(query, TYPE_STATE)) self->state = message_retain(edition->state);
    bool new_scene = edition->status.scene_revision != self->scene_revision;
    self->scene_revision = edition->status.scene_revision;
    return new_scene && query_wants(query, TYPE_SCENE) ? message_retain(edition->scene) : NULL;
}

static Message *pull(Feed *feed) {
    StateFeed *self = CONTAINER_OF(feed, StateFeed, feed);
    if (!self->state && feed_has_notice(feed)) return feed_pull_notice(feed);
    Message *scene = !self->state && has_new_state(self) ? fetch(self) : NULL;
    if (scene) return scene;
    Message *state = self->state;
    self->state = NULL;
    feed->seq = self->shown.seq;
    return state;
}

static void destroy(Feed *feed) {
    StateFeed *self = CONTAINER_OF(feed, StateFeed, feed);
    message_release(self->state);
    free(self);
}

static const Message *held(const Feed *feed) { return CONTAINER_OF(feed, StateFeed, feed)->state; }

Feed *state_feed_create(void) {
    static const FeedKind KIND = {has_news, pull, destroy, held};
    StateFeed *self = NEW(StateFeed);
    self->feed.kind = &KIND;
    return &self->feed;
}
