/* The `state` feed: the scene when it changes, and always the newest state. */
#pragma once

#include "feed/channel.h"

Feed *state_feed_create(Channel *channel);
