/* A table as the network thread sees it: its newest states, their encoded messages, and the feeds
 * that follow it. Only the network thread may call these functions. */
#pragma once

#include "server/feed/encode_cache.h"
#include "server/table/driver.h"

/* Someone who is woken when a channel has a new state, has finished encoding one, or closes. */
typedef struct {
    Link link;
    void (*wake)(void *owner);
    void *owner;
} ChannelListener;

typedef struct {
    unsigned references;
    const Services *services;
    TableRecord record; /* The table's name, history and id. The lease is not kept up. */
    Driver driver;
    const char *closed; /* Why the channel was closed, or NULL while it is open. */
    /* These count the commands that have been submitted and not yet answered. */
    size_t pending, pending_cancels, pending_bytes;

    State *state;       /* The newest state of the window. */
    StateWindow window; /* It has earlier states only while anyone follows the motion feed. */
    Claim window_memory;
    EncodeCache cache;
    Pace pace;             /* The latest report. */
    uint64_t pace_reports; /* How many reports there have been. */
    List listeners;
    size_t subscribers;
} Channel;

/* Takes `source` and sets its table going. */
Channel *channel_create(const Services *services, Source *source);
/* Stops the table. The channel lasts until that is done and every reference has been released. */
void channel_close(Channel *channel, const char *why);
Channel *channel_retain(Channel *channel);
/* Accepts NULL. */
void channel_release(Channel *channel);

/* These look in the channel's cache, as encode_cache_state() and encode_cache_motion() do. If the
 * message is not ready, the listeners will be woken when it is worth asking again. */
const CacheEntry *channel_encode_state(Channel *channel, EncodeKey key, uint64_t min_seq);
CacheEntry *channel_encode_motion(Channel *channel, EncodeKey key, StateRange range);

/* Fails on a server that plays a recording. `lack` ends the message, as in "makes no tables". */
bool channel_require_live(const Services *services, const char *lack, Error *error);
