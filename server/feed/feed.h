/* One subscriber's stream of messages. The subscriber pulls when its socket has room, so a feed
 * holds no backlog. */
#pragma once

#include "base/list.h"
#include "feed/message.h"

typedef struct Feed Feed;

typedef struct {
    /* Whether pull() is worth calling. */
    bool (*has_news)(Feed *feed);
    /* The next message, whose reference passes to the caller; or NULL, for now. */
    Message *(*pull)(Feed *feed);
    void (*destroy)(Feed *feed);
} FeedKind;

struct Feed {
    const FeedKind *kind;
    Link link;    /* In its channel. */
    uint64_t seq; /* Of the last state pulled. */

    /* Set by the subscriber, and called when there may be news. */
    void (*wake)(void *subscriber);
    void *subscriber;
};
