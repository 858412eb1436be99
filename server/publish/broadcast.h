/* A table's published feed: the motion feed, for an audience that cannot be heard. Its messages are
 * numbered, so that a gap shows, and it begins again every two seconds with hello, the scene and a
 * key frame, for those who have just come. Like any feed it is pulled, and holds no backlog. */
#pragma once

#include "server/feed/feed.h"

typedef struct {
    /* The owner sets these three, and zeroes the rest. */
    Channel *channel;
    void (*wake)(void *owner);
    void *owner;

    Feed *feed; /* NULL before the first message, and after an interruption. */
    uint64_t serial;
    uint64_t seq;       /* Of the last `motion`. */
    Message *scene;     /* The last. */
    uint64_t repeat_ns; /* When to begin again. */
    Buffer ready;       /* Lines that must go before anything more is pulled. */
} Broadcast;

/* Puts the next message in `out`, if there is one. Ask when woken, and several times a second. */
bool broadcast_next(Broadcast *broadcast, uint64_t now_ns, Buffer *out);
/* Lets go of all that it holds. The next message, if any is asked for, is a hello. */
void broadcast_interrupt(Broadcast *broadcast);
