/* One subscriber's stream of messages. The subscriber pulls when its socket has room, so a feed
 * holds no backlog. */
#pragma once

#include "server/feed/query.h"

typedef struct Feed Feed;

typedef struct {
    /* Whether pull() is worth calling. */
    bool (*has_news)(Feed *feed);
    /* The next message, whose reference passes to the caller; or NULL, for now. */
    Message *(*pull)(Feed *feed);
    void (*destroy)(Feed *feed);
    /* The shared message that it has taken and not yet given, or NULL. It may itself be NULL. */
    const Message *(*held)(const Feed *feed);
} FeedKind;

struct Feed {
    const FeedKind *kind;
    Channel *channel;
    Query query;
    ChannelListener listener;  /* The subscriber's: woken when there may be news. */
    uint64_t seq;              /* Of the last state pulled. */
    uint64_t pace_reports;     /* The channel's count when the last was pulled. */
    uint64_t run;              /* Of the last state pulled. */
    uint64_t drops_run, drops; /* The last drop into a pocket that was told. */
    const char *ended; /* Set by pull() when nothing more will come: why, as a string literal. */
};

/* Fails if `query` names a history other than the channel's. */
bool feed_check_history(const Channel *channel, const Query *query, Error *error);
/* Fails if the channel cannot give the feed that `query` asks for, to one who `controls` or not. */
bool feed_check(const Channel *channel, const Query *query, bool controls, Error *error);

/* The feed that `query` asks for. */
Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber);
void feed_destroy(Feed *feed);

/* For the feeds that follow the present: `pace` and `pocket` messages. Pulling may give NULL. */
bool feed_has_notice(const Feed *feed);
Message *feed_pull_notice(Feed *feed);
/* Whether a feed thinned to `hz`, whose last state was due at `last_at_ms`, should have `state`. */
bool feed_is_due(const State *state, int64_t last_at_ms, double hz);
