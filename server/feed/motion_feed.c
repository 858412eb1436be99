#include "server/feed/motion_feed.h"

#include <math.h>

#define DEFAULT_HZ 20.0
#define MIN_HZ 0.5
/* A large table is sent less often, so that it comes to at most about this many balls a second. */
#define BALLS_PER_SECOND 400000.0
/* Viewers draw this far behind, on top of the time between messages, to ride out a poor link. */
#define SLACK_MS 100.0

typedef struct {
    Feed feed;
    uint64_t seq; /* Of the last clip taken; 0 if the next must be a key frame. */
    uint64_t scene_revision;
    int64_t taken_at_ms;
    Clip *clip; /* Next to go, once it is ready. */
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
    if (self->clip) return self->clip->ready;
    return is_due(self);
}

static void take_clip(MotionFeed *self) {
    Channel *channel = self->feed.channel;
    const State *newest = channel->state;
    double hz = fmin(rate_of(&self->feed), scene_number(&newest->setup->scene, KEY_TICK_HZ));
    MotionStyle style = {SLACK_MS + 1000 / hz, channel->subscribers,
                         self->feed.query.without_balls};
    StateRange range = state_window_range(&channel->window, self->seq);
    const State *last = range.states[range.count - 1];
    if (last->status.scene_revision != self->scene_revision) {
        range = (StateRange){&range.states[range.count - 1], 1, true}; /* Which has the scene. */
    }
    self->clip = reel_clip(&channel->reel, range, style);
    if (!self->clip) return;
    self->seq = last->status.seq;
    self->taken_at_ms = last == newest ? last->at_ms : 0; /* The rest is due at once. */
}

static Message *pull(Feed *feed) {
    MotionFeed *self = CONTAINER_OF(feed, MotionFeed, feed);
    if (feed_has_notice(feed)) return feed_pull_notice(feed);
    if (!self->clip && is_due(self)) take_clip(self);
    Clip *clip = self->clip;
    if (!clip || !clip->ready) return NULL;
    if (clip->status.scene_revision != self->scene_revision) {
        self->scene_revision = clip->status.scene_revision;
        if (query_wants(&feed->query, TYPE_SCENE)) return message_retain(clip->scene);
    }
    Message *motion = query_wants(&feed->query, TYPE_MOTION) ? message_retain(clip->motion) : NULL;
    feed->seq = clip->status.seq;
    feed->run = clip->status.run;
    self->clip = NULL;
    clip_release(clip);
    return motion;
}

static void destroy(Feed *feed) {
    MotionFeed *self = CONTAINER_OF(feed, MotionFeed, feed);
    clip_release(self->clip);
    feed->channel->followers--;
    free(self);
}

static const Message *held(const Feed *feed) {
    const Clip *clip = CONTAINER_OF(feed, MotionFeed, feed)->clip;
    return clip && clip->ready ? clip->motion : NULL;
}

Feed *motion_feed_create(Channel *channel) {
    static const FeedKind KIND = {has_news, pull, destroy, held};
    MotionFeed *self = NEW(MotionFeed);
    self->feed.kind = &KIND;
    channel->followers++;
    return &self->feed;
}

void motion_feed_restart(Feed *feed, double hz) {
    CONTAINER_OF(feed, MotionFeed, feed)->seq = 0;
    if (hz > 0) feed->query.hz = hz;
    feed->listener.wake(feed->listener.owner);
}
