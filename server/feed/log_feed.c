#include "feed/log_feed.h"

#include "core/footprint.h"
#include "feed/transcript.h"

typedef struct {
    Feed feed;
    Channel *channel; /* Ours too, since a worker may outlast the subscriber. */
    List ready;       /* Lines. The next batch is made only when they have all been pulled. */

    Errand errand;
    bool busy, abandoned;
    Transcript transcript; /* The worker's, while busy. */
    Claim memory;          /* Likewise. */
} LogFeed;

static void release(LogFeed *self) {
    transcript_clear(&self->transcript);
    claim_set(&self->memory, 0);
    self->channel->services->usage->loggers--;
    channel_release(self->channel);
    free(self);
}

static void make_batch(Errand *errand) {
    transcript_continue(&CONTAINER_OF(errand, LogFeed, errand)->transcript);
}

static void take_batch(Errand *errand) {
    LogFeed *self = CONTAINER_OF(errand, LogFeed, errand);
    self->busy = false;
    if (self->abandoned) {
        release(self);
        return;
    }
    self->ready = self->transcript.lines;
    self->transcript.lines = (List){0};
    self->feed.listener.wake(self->feed.listener.owner);
}

static bool has_news(Feed *feed) {
    const LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    if (self->busy) return false;
    return self->ready.first || self->transcript.failed ||
           transcript_is_behind(&self->transcript, self->channel->state->journaled_seq);
}

static Message *pull(Feed *feed) {
    LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    if (!has_news(feed)) return NULL;
    if (self->ready.first) return transcript_take_line(&self->ready);
    if (self->transcript.failed) {
        feed->ended = "the log cannot go on";
        return NULL;
    }
    const State *newest = self->channel->state;
    const Table *copy = self->transcript.cursor.replay.table;
    if (copy) claim_set(&self->memory, footprint_of_copy(&copy->setup->scene));
    self->transcript.horizon = newest->journaled_seq;
    self->transcript.newest = (Anchor){newest->status.seq, newest->at_ms};
    self->busy = true;
    errand_start(self->channel->services, self->channel->services->background, &self->errand);
    return NULL;
}

static void destroy(Feed *feed) {
    LogFeed *self = CONTAINER_OF(feed, LogFeed, feed);
    while (self->ready.first) message_release(transcript_take_line(&self->ready));
    self->abandoned = true;
    if (!self->busy) release(self);
}

Feed *log_feed_create(Channel *channel, const Query *query) {
    static const FeedKind KIND = {has_news, pull, destroy, NULL};
    LogFeed *self = NEW(LogFeed);
    self->feed.kind = &KIND;
    self->channel = channel_retain(channel);
    self->errand = (Errand){.work = make_batch, .done = take_batch};
    self->transcript = transcript_begin(channel->services->journal, &channel->ledger, query,
                                        channel->state->journaled_seq);
    self->memory = (Claim){.share = &channel->services->budget->tables};
    self->transcript.cursor.replay.gate = (Gate){footprint_claim_copy, &self->memory};
    channel->services->usage->loggers++;
    return &self->feed;
}
