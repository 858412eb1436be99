/* A table as the network's thread sees it: its newest state, and the feeds that follow it. */
#pragma once

#include "server/feed/edition.h"
#include "server/feed/reel.h"
#include "server/table/player.h"
#include "server/table/runner.h"

/* Someone who is told when a channel has news, or closes. */
typedef struct {
    Link link;
    void (*wake)(void *owner);
    void *owner;
} ChannelListener;

typedef struct {
    unsigned references;
    const Services *services;
    TableRecord record;               /* Its name, history and id. The lease here is not kept up. */
    const LoadedRecording *recording; /* What it plays, or NULL for a live table. */
    Runner *runner;                   /* One of these two drives it. */
    Player *player;
    Meter meter;
    Claim memory;                                   /* The runner's, until it stops. */
    const char *closed;                             /* Why, or NULL. */
    size_t pending, pending_cancels, pending_bytes; /* Commands submitted and not yet answered. */

    State *state;       /* The newest of `recent`. */
    StateWindow window; /* More than one only while anyone follows the motion feed. */
    Claim window_memory;
    atomic_uint followers;
    Reel reel;
    Pace pace;
    uint64_t pace_reports;
    Edition editions[EDITIONS];
    List listeners;
    size_t subscribers;

    /* What the runner has left for us. */
    struct {
        uv_mutex_t lock;
        Callback callback;
        bool posted, has_pace;
        StateWindow states;
        Pace pace;
    } incoming;
    Callback stopped;
} Channel;

/* Takes `table` and sets it going. */
Channel *channel_create(const Services *services, const TableRecord *record, Table *table);
/* Takes over what `playhead` holds, and plays from there. */
Channel *channel_create_replay(const Services *services, Playhead *playhead);
/* As runner_submit(), for a channel that is not closed. */
void channel_submit(Channel *channel, Request *request);
/* Stops the table. The channel lasts until that is done and every reference is released. */
void channel_close(Channel *channel, const char *why);
Channel *channel_retain(Channel *channel);
void channel_release(Channel *channel);

/* The edition of that kind, if it is of state `seq` or later. Otherwise NULL, and the listeners
 * will be woken when it is worth asking again. */
const Edition *channel_edition(Channel *channel, EditionKind kind, uint64_t seq);
