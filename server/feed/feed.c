#include "feed/feed.h"

#include <inttypes.h>
#include <string.h>

#include "feed/log_feed.h"
#include "feed/state_feed.h"

static bool check_log(const Channel *channel, const Query *query, Error *error) {
    uint64_t newest = channel->state->status.seq, most = channel->services->config->max_loggers;
    if (channel->tape) {
        return error_set(
            error, ERROR_CONFLICT,
            "this server plays a recording, and has no log feed; read the recording itself");
    }
    if (query->hz > 0)
        return error_invalid(error, "hz", "the log feed is thinned by every, not hz");
    if (query->after > newest) {
        return error_set(error, ERROR_CONFLICT,
                         "seq %" PRIu64 " is yet to come; the newest is %" PRIu64, query->after,
                         newest);
    }
    return channel->services->usage->loggers < most ||
           error_set(error, ERROR_BUSY,
                     "the limit of %" PRIu64 " readers of the log is reached (max_loggers)", most);
}

bool feed_check(const Channel *channel, const Query *query, Error *error) {
    if (query->history[0] && strcmp(query->history, channel->ledger.history) != 0) {
        return error_set(error, ERROR_CONFLICT, "the table's history is %s, not %s",
                         channel->ledger.history, query->history);
    }
    if (query->feed == FEED_LOG) return check_log(channel, query, error);
    const char *stray = query->has_after ? "after" : query->every > 1 ? "every" : NULL;
    return !stray || error_invalid(error, stray, "%s goes with feed=log", stray);
}

Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber) {
    Feed *feed =
        query->feed == FEED_LOG ? log_feed_create(channel, query) : state_feed_create(channel);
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
