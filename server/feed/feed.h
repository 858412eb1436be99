/* One subscriber's stream of messages, and what all kinds of feed have in common. The subscriber
 * pulls a message when its socket has room, so a feed holds no backlog. feed_kinds.h makes feeds.
 */
#pragma once

#include "server/feed/channel.h"
#include "server/feed/query.h"

typedef struct Feed Feed;

typedef struct {
    /* Fails if the channel cannot give this feed. `controls` says whether the subscriber has the
     * control role. */
    bool (*check)(const Channel *channel, const Query *query, bool controls, Error *error);
    /* Allocates the feed. feed_create() then fills in the members of Feed. */
    Feed *(*create)(Channel *channel, const Query *query);
    /* Whether pull() is worth calling. */
    bool (*has_news)(Feed *feed);
    /* Returns a reference to the next message, or NULL if there is none yet. */
    Message *(*pull)(Feed *feed);
    void (*destroy)(Feed *feed);
    /* Returns the shared message that the feed has taken and not yet given, or NULL. A feed that
     * shares no messages leaves this function NULL. */
    const Message *(*held)(const Feed *feed);
} FeedKind;

/* These are defined in state_feed.c, log_feed.c and motion_feed.c. */
extern const FeedKind STATE_FEED, LOG_FEED, MOTION_FEED;

struct Feed {
    const FeedKind *kind;
    Channel *channel;
    Query query;
    ChannelListener listener;  /* Wakes the subscriber when there may be news. */
    uint64_t seq, run;         /* These are of the last state that was pulled. */
    uint64_t pace_reports;     /* The channel's count when the last `pace` was pulled. */
    uint64_t drops_run, drops; /* The last drop into a pocket that was reported, and its run. */
    const char
        *ended; /* When nothing more will come, pull() sets this to a literal that says why. */
};

void feed_destroy(Feed *feed);
/* Fails if `query` names a history other than the channel's. */
bool feed_check_history(const Channel *channel, const Query *query, Error *error);
/* Makes a motion feed's next message a key frame and, unless `hz` is 0, changes its rate. */
void motion_feed_restart(Feed *feed, double hz);

/* The rest is for the state and motion feeds, which follow the present. */

/* A FeedKind's check, which refuses the parameters that only the log feed takes. */
bool feed_check_no_log_parameters(const Channel *channel, const Query *query, bool controls,
                                  Error *error);
/* A notice is a `pace` or a `pocket` message. Pulling one may still give NULL. */
bool feed_has_notice(const Feed *feed);
Message *feed_pull_notice(Feed *feed);
/* Whether a feed limited to `hz`, whose last state was due at `last_at_ms`, should send `state`. */
bool feed_is_due(const State *state, int64_t last_at_ms, double hz);
