#include "server/feed/feed_kinds.h"

static const FeedKind *const KINDS[] = {
    [FEED_STATE] = &STATE_FEED, [FEED_LOG] = &LOG_FEED, [FEED_MOTION] = &MOTION_FEED};

bool feed_check(const Channel *channel, const Query *query, bool controls, Error *error) {
    return feed_check_history(channel, query, error) &&
           KINDS[query->feed]->check(channel, query, controls, error);
}

Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber) {
    const FeedKind *kind = KINDS[query->feed];
    Feed *feed = kind->create(channel, query);
    *feed = (Feed){.kind = kind,
                   .channel = channel_retain(channel),
                   .query = *query,
                   .listener = {.wake = wake, .owner = subscriber},
                   /* A new subscriber hears the latest report only if the table is late. */
                   .pace_reports = channel->pace_reports - channel->pace.late,
                   .drops_run = channel->state->status.run,
                   .drops = channel->state->stats.drops};
    list_append(&channel->listeners, &feed->listener.link);
    channel->subscribers++;
    return feed;
}
