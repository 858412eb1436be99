/* The `log` feed: every state in order, computed again from the journal at the reader's pace. */
#pragma once

#include "server/feed/feed.h"

/* For feed_create(), which fills in the rest. */
Feed *log_feed_create(Channel *channel, const Query *query);
