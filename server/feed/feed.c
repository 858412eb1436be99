#include "server/feed/feed.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "server/feed/log_feed.h"
#include "server/feed/motion_feed.h"
#include "server/feed/state_feed.h"
#include "server/runtime/budget.h"
#include "wire/cloth.h"

/* A forecast, so that most refusals come before the feed begins. The feed makes the real claim. */
static bool check_memory(const Channel *channel, Error *error) {
    Claim trial = {.share = &channel->services->budget->tables};
    bool fits = footprint_claim_copy(&trial, &channel->state->setup->scene, error);
    claim_set(&trial, 0);
    return fits;
}

/* Watchers leave a quarter of the places, and half of the tables' memory, to controllers. */
static bool check_watcher(const Channel *channel, Error *error) {
    const Services *services = channel->services;
    uint64_t readers = services->usage->loggers, most = services->config->max_loggers;
    uint64_t bytes = (readers + 1) * footprint_of_copy(&channel->state->setup->scene);
    if (readers < most - most / 4 && (readers == 0 || bytes <= services->budget->tables.limit / 2))
        return true;
    return error_set(error, ERROR_BUSY,
                     "the log has %" PRIu64
                     " readers, and the room that is left is kept for the control token",
                     readers);
}

static bool check_log(const Channel *channel, const Query *query, bool controls, Error *error) {
    uint64_t newest = channel->state->status.seq, most = channel->services->config->max_loggers;
    if (channel->recording) {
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
    if (channel->services->usage->loggers < most)
        return (controls || check_watcher(channel, error)) && check_memory(channel, error);
    return error_set(error, ERROR_BUSY,
                     "the limit of %" PRIu64 " readers of the log is reached (max_loggers)", most);
}

bool feed_check_history(const Channel *channel, const Query *query, Error *error) {
    return !query->history[0] || strcmp(query->history, channel->record.history) == 0 ||
           error_set(error, ERROR_CONFLICT, "the table's history is %s, not %s",
                     channel->record.history, query->history);
}

bool feed_check(const Channel *channel, const Query *query, bool controls, Error *error) {
    if (!feed_check_history(channel, query, error)) return false;
    if (query->feed == FEED_LOG) return check_log(channel, query, controls, error);
    const char *stray = query->has_after ? "after" : query->every > 1 ? "every" : NULL;
    return !stray || error_invalid(error, stray, "%s goes with feed=log", stray);
}

Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber) {
    Feed *feed = query->feed == FEED_LOG      ? log_feed_create(channel, query)
                 : query->feed == FEED_MOTION ? motion_feed_create(channel)
                                              : state_feed_create();
    feed->channel = channel_retain(channel);
    feed->query = *query;
    feed->drops_run = channel->state->status.run;
    feed->drops = channel->state->stats.drops;
    feed->pace_reports = channel->pace_reports - channel->pace.late; /* Old news only if bad. */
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

static bool has_pace(const Feed *feed) {
    const Query *query = &feed->query;
    bool awaits_first =
        feed->seq == 0 && query_wants(query, query->feed == FEED_MOTION ? TYPE_MOTION : TYPE_STATE);
    return feed->pace_reports != feed->channel->pace_reports && query_wants(query, TYPE_PACE) &&
           !awaits_first;
}

static uint64_t drops_told(const Feed *feed) {
    const State *state = feed->channel->state;
    return feed->drops_run == state->status.run ? feed->drops : state->drops_at_start;
}

/* Only once the reader has heard of the run, if it hears of runs at all. */
static bool has_drop(const Feed *feed) {
    const State *state = feed->channel->state;
    const Query *query = &feed->query;
    return state->stats.drops > drops_told(feed) && query_wants(query, TYPE_POCKET) &&
           (feed->run == state->status.run || !query_wants(query, TYPE_SCENE));
}

bool feed_has_notice(const Feed *feed) { return has_pace(feed) || has_drop(feed); }

static Message *pull_drop(Feed *feed) {
    const State *state = feed->channel->state;
    feed->drops = drops_told(feed) + 1;
    feed->drops_run = state->status.run;
    Buffer text = message_begin();
    if (wire_drop(&text, state, feed->drops)) return message_finish_as(&text, TYPE_POCKET);
    buffer_free(&text);
    feed->listener.wake(feed->listener.owner); /* There may be more behind it. */
    return NULL;
}

Message *feed_pull_notice(Feed *feed) {
    if (!has_pace(feed)) return pull_drop(feed);
    const Channel *channel = feed->channel;
    feed->pace_reports = channel->pace_reports;
    Buffer text = message_begin();
    wire_pace(&text, channel->pace.late, channel->pace.hz, channel->pace.tick_hz);
    return message_finish_as(&text, TYPE_PACE);
}

/* Real time is cut into slots, and only the first tick of each is sent. Subscribers at one rate
 * therefore want the same states, which are encoded once for all of them. */
bool feed_is_due(const State *state, int64_t last_at_ms, double hz) {
    if (!state->status.running && !state->fast_forwarding)
        return true; /* It may be the last for a while. */
    return floor((double)state->at_ms * hz / 1000) != floor((double)last_at_ms * hz / 1000);
}
