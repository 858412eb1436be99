/* Finds where to start reading a published feed, which may begin anywhere and may have gaps.
 * docs/cluster.md gives the rules. Every message of any other feed is accepted. A zeroed StreamSync
 * is ready for a new connection. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool published; /* The feed comes from an edge, which must be sent nothing. */
    uint64_t serial;
    enum { SYNC_LOST, SYNC_JOINING, SYNC_FOLLOWING } phase;
} StreamSync;

/* Returns whether a message should be read. Call it with every message, as a C string. */
bool stream_sync_accept(StreamSync *stream_sync, const char *text);
/* Records that a message was missed. Nothing is accepted until the feed's next `hello`. */
void stream_sync_lose(StreamSync *stream_sync);
