#include "lib/stream_sync.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define SERIAL ",\"serial\":"

bool stream_sync_accept(StreamSync *stream_sync, const char *text) {
    const char *marks = text + strcspn(text, ",");
    if (!text_starts_with(marks, SERIAL)) return true;
    char *rest;
    uint64_t serial = strtoull(marks + strlen(SERIAL), &rest, 10);
    stream_sync->published = true;
    if (serial != stream_sync->serial + 1) stream_sync_lose(stream_sync);
    stream_sync->serial = serial;

    if (stream_sync->phase == SYNC_FOLLOWING) return !text_starts_with(rest, ",\"repeat\":true");
    if (text_starts_with(text, "{\"type\":\"hello\"")) stream_sync->phase = SYNC_JOINING;
    if (stream_sync->phase == SYNC_LOST) return false;
    if (text_starts_with(text, "{\"type\":\"motion\"")) stream_sync->phase = SYNC_FOLLOWING;
    return true;
}

void stream_sync_lose(StreamSync *stream_sync) { stream_sync->phase = SYNC_LOST; }
