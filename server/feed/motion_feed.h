/* The `motion` feed: a key frame, then only the changes of motion; and a new key frame for a reader
 * that has fallen behind. */
#pragma once

#include "server/feed/feed.h"

/* For feed_create(), which fills in the rest. */
Feed *motion_feed_create(Channel *channel);
/* Makes the next message a key frame and, unless `hz` is 0, changes the rate. */
void motion_feed_restart(Feed *feed, double hz);
