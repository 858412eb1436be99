/* The `state` feed: the scene when it changes, and always the newest state. */
#pragma once

#include "server/feed/feed.h"

/* For feed_create(), which fills in the rest. */
Feed *state_feed_create(void);
