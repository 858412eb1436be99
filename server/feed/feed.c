#include "feed/feed.h"

#include "feed/state_feed.h"

Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber) {
    Feed *feed = state_feed_create(channel);
    feed->channel = channel_retain(channel);
    feed->query = *query;
    feed->listener = (ChannelListener){.wake = wake, .owner = subscriber};
    list_append(&channel->listeners, &feed->listener.link);
    channel->subscribers++;
    return feed;
}

void feed_destroy(Feed *feed) {
    Channel *channel = feed->channel;
    list_remove(&channel->listeners, &feed->listener.link);
    channel->subscribers--;
    feed->kind->destroy(feed);
    channel_release(channel);
}
