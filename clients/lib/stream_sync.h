/* Joins a published feed, which may begin anywhere and have gaps. docs/cluster.md gives the rules.
 * The messages of any other feed all pass. `Tuner tuner = {0}` is one for a new link. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool published; /* The feed comes from an edge, which must be sent nothing. */
    uint64_t serial;
    enum { SYNC_LOST, SYNC_JOINING, SYNC_FOLLOWING } phase;
} StreamSync;

/* Whether a message is to be read. Give it every one, with a zero byte after it. */
bool stream_sync_accept(StreamSync *stream_sync, const char *text);
/* Something was missed, so nothing passes until the feed begins again. */
void stream_sync_lose(StreamSync *stream_sync);
