#include "server/feed/log_feed.h"

#include "server/feed/log_encoder.h"
#include "server/runtime/budget.h"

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
