/* The `motion` feed: a key frame, and then only the changes of motion. A reader that has fallen
 * behind gets a new key frame. */
#include <assert.h>
#include <math.h>

#include "server/feed/feed.h"

#define DEFAULT_HZ 20.0
/* A large table is sent less often, so that it comes to at most about this many balls a second. */
#define BALLS_PER_SECOND 400000.0
/* However large a table is, that limit never takes its rate below this. */
#define MIN_HZ 0.5
/* Viewers draw this far behind, on top of the time between messages, to ride out a poor link. */
#define SLACK_MS 100.0

typedef struct {
    Feed feed;
    uint64_t seq; /* The last state that was taken; 0 if the next message must be a key frame. */
    uint64_t scene_revision;
    int64_t taken_at_ms; /* When that state was due; 0 if newer states are to follow at once. */
    CacheEntry *entry;   /* The next message to go, once it is ready. */
} MotionFeed;

static double rate_of(const Feed *feed) {
    double wanted = feed->query.hz > 0 ? feed->query.hz : DEFAULT_HZ;
    return fmin(wanted, fmax(MIN_HZ, BALLS_PER_SECOND / (feed->channel->state->status.count + 1)));
}

static bool is_due(const MotionFeed *self) {
    const State *newest = self->feed.channel->state;
    if (newest->status.seq <= self->seq) return false;
    return self->seq == 0 || self->taken_at_ms == 0 ||
           newest->status.scene_revision != self->scene_revision ||
           feed_is_due(newest, self->taken_at_ms, rate_of(&self->feed)) || !newest->only_ticked;
}

static bool has_news(Feed *feed) {
    const MotionFeed *self = CONTAINER_OF(feed, MotionFeed, feed);
    if (feed_has_notice(feed)) return true;
    if (self->entry) return self->entry->ready;
    return is_due(self);
}

static void take_entry(MotionFeed *self) {
    Channel *channel = self->feed.channel;
    const State *newest = channel->state;
    double hz = fmin(rate_of(&self->feed), scene_number(&newest->setup->scene, KEY_TICK_HZ));
    EncodeKey key = {FORMAT_MOTION, self->feed.query.without_balls, SLACK_MS + 1000 / hz};
    StateRange range = state_window_range(&channel->window, self->seq);
    const State *last = range.states[range.count - 1];
    if (last->status.scene_revision != self->scene_revision) {
        /* Only a key frame comes with its scene. */
        range = (StateRange){&range.states[range.count - 1], 1, true};
    }
    self->entry = channel_encode_motion(channel, key, range);
    if (!self->entry) return;
    self->seq = last->status.seq;
    self->taken_at_ms = last == newest ? last->at_ms : 0;
}

static Message *pull(Feed *feed) {
    MotionFeed *self = CONTAINER_OF(feed, MotionFeed, feed);
    if (feed_has_notice(feed)) return feed_pull_notice(feed);
    if (!self->entry && is_due(self)) take_entry(self);
    CacheEntry *entry = self->entry;
    if (!entry || !entry->ready) return NULL;
    if (entry->status.scene_revision != self->scene_revision) {
        self->scene_revision = entry->status.scene_revision;
        if (query_wants(&feed->query, TYPE_SCENE)) return message_retain(entry->scene);
    }
    Message *motion =
        query_wants(&feed->query, TYPE_MOTION) ? message_retain(entry->message) : NULL;
    feed->seq = entry->status.seq;
    feed->run = entry->status.run;
    self->entry = NULL;
    cache_entry_release(entry);
    return motion;
}

static void destroy(Feed *feed) {
    MotionFeed *self = CONTAINER_OF(feed, MotionFeed, feed);
    cache_entry_release(self->entry);
    feed->channel->driver.motion_feeds--;
    free(self);
}

static const Message *held(const Feed *feed) {
    const CacheEntry *entry = CONTAINER_OF(feed, MotionFeed, feed)->entry;
    return entry && entry->ready ? entry->message : NULL;
}

static void start(Feed *feed) { feed->channel->driver.motion_feeds++; }

const FeedKind MOTION_FEED = {sizeof(MotionFeed), NULL, start, has_news, pull, destroy, held};

void motion_feed_restart(Feed *feed, double hz) {
    assert(feed->kind == &MOTION_FEED);
    CONTAINER_OF(feed, MotionFeed, feed)->seq = 0;
    if (hz > 0) feed->query.hz = hz;
    feed->listener.wake(feed->listener.owner);
}
