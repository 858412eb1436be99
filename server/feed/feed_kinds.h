/* Chooses the kind of feed that a query asks for, and subscribes to it. */
#pragma once

#include "server/feed/feed.h"

/* Fails if the channel cannot give the feed that `query` asks for. `controls` says whether the
 * subscriber has the control role. */
bool feed_check(const Channel *channel, const Query *query, bool controls, Error *error);
/* `wake` is called with `subscriber` whenever the feed may have news. */
Feed *feed_create(Channel *channel, const Query *query, void (*wake)(void *subscriber),
                  void *subscriber);
