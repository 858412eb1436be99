#include "server/feed/channel.h"

static void wake_listeners(Channel *channel) {
    LIST_EACH(link, &channel->listeners) {
        ChannelListener *listener = CONTAINER_OF(link, ChannelListener, link);
        listener->wake(listener->owner);
    }
}

/* Posts the letter unless it is already on its way, and unlocks. */
static void announce(Channel *channel) {
    if (!channel->incoming.posted) {
        mailbox_post(channel->services->mailbox, &channel->incoming.callback);
    }
    channel->incoming.posted = true;
    uv_mutex_unlock(&channel->incoming.lock);
}

static void leave_state(void *owner, State *state) {
    Channel *channel = owner;
    uv_mutex_lock(&channel->incoming.lock);
    state_window_add(&channel->incoming.states, state, channel->followers > 0);
    announce(channel);
}

static void leave_pace(void *owner, Pace pace) {
    Channel *channel = owner;
    uv_mutex_lock(&channel->incoming.lock);
    channel->incoming.pace = pace;
    channel->incoming.has_pace = true;
    announce(channel);
}

/* Without the memory for earlier states, the motion feed makes do with key frames. */
static void collect_states(Channel *channel) {
    StateWindow *window = &channel->window, *incoming = &channel->incoming.states;
    Error unused;
    bool keep_earlier =
        channel->followers > 0 &&
        claim_grow(&channel->window_memory, window->bytes + incoming->bytes, "", &unused);
    state_window_move(window, incoming, keep_earlier);
    claim_set(&channel->window_memory, window->count > 1 ? window->bytes : 0);
}

/* A table that has shrunk has given back the memory for its longer texts. */
static void drop_outsized(Channel *channel) {
    uint32_t count = channel->state->status.count;
    for (Edition *edition = channel->editions; edition < channel->editions + EDITIONS; edition++) {
        if (!edition->source && edition->status.count > count) edition_clear(edition);
    }
    reel_fit(&channel->reel, count);
}

static void collect(Channel *channel) {
    uv_mutex_lock(&channel->incoming.lock);
    collect_states(channel);
    channel->pace = channel->incoming.pace;
    channel->pace_reports += channel->incoming.has_pace;
    channel->incoming.has_pace = false;
    uv_mutex_unlock(&channel->incoming.lock);
    channel->state = channel->window.states[channel->window.count - 1];
    drop_outsized(channel);
}

static void open_incoming(Callback *callback) {
    Channel *channel = CONTAINER_OF(callback, Channel, incoming.callback);
    uv_mutex_lock(&channel->incoming.lock);
    channel->incoming.posted = false;
    uv_mutex_unlock(&channel->incoming.lock);
    collect(channel);
    wake_listeners(channel);
}

static void leave_stopped(void *owner) {
    Channel *channel = owner;
    mailbox_post(channel->services->mailbox, &channel->stopped);
}

static void open_stopped(Callback *callback) {
    Channel *channel = CONTAINER_OF(callback, Channel, stopped);
    if (channel->runner) runner_destroy(channel->runner);
    if (channel->player) player_destroy(channel->player);
    channel->player = NULL;
    channel->runner = NULL;
    channel_release(channel);
}

static void encoding_started(void *owner) { channel_retain(owner); }

static void encoding_ended(void *owner) {
    drop_outsized(owner);
    wake_listeners(owner);
    channel_release(owner);
}

static RunnerHooks hooks_for(Channel *channel) {
    return (RunnerHooks){channel,         leave_state,         leave_pace,      leave_stopped,
                         &channel->meter, &channel->followers, &channel->memory};
}

static Channel *prepare(const Services *services, const TableRecord *record) {
    Channel *channel = NEW(Channel);
    channel->references = 2; /* The caller's and the runner's. */
    channel->services = services;
    channel->record = *record;
    channel->memory = channel->window_memory = (Claim){.share = &services->budget->tables};
    for (int i = 0; i < EDITIONS; i++) {
        channel->editions[i] = (Edition){.kind = (EditionKind)i,
                                         .readers = &services->budget->readers,
                                         .owner = channel,
                                         .on_ready = encoding_ended};
    }
    channel->reel = (Reel){.services = services,
                           .owner = channel,
                           .on_start = encoding_started,
                           .on_ready = encoding_ended};
    uv_mutex_init(&channel->incoming.lock);
    channel->incoming.callback.run = open_incoming;
    channel->stopped.run = open_stopped;
    return channel;
}

Channel *channel_create(const Services *services, const TableRecord *record, Table *table) {
    Channel *channel = prepare(services, record);
    channel->runner = runner_start(services, record, table, hooks_for(channel));
    collect(channel);
    return channel;
}

Channel *channel_create_replay(const Services *services, Playhead *playhead) {
    Channel *channel = prepare(services, &playhead->recording->record);
    channel->recording = playhead->recording;
    channel->player = player_start(services, playhead, hooks_for(channel));
    collect(channel);
    return channel;
}

void channel_submit(Channel *channel, Request *request) {
    if (channel->runner) runner_submit(channel->runner, request);
    if (channel->player) inbox_submit(player_inbox(channel->player), request);
}

void channel_close(Channel *channel, const char *why) {
    if (channel->closed) return;
    channel->closed = why;
    if (channel->runner) runner_stop(channel->runner);
    if (channel->player) inbox_stop(player_inbox(channel->player));
    wake_listeners(channel);
}

Channel *channel_retain(Channel *channel) {
    channel->references++;
    return channel;
}

void channel_release(Channel *channel) {
    if (!channel || --channel->references > 0) return;
    for (int i = 0; i < EDITIONS; i++) edition_clear(&channel->editions[i]);
    reel_clear(&channel->reel);
    state_window_clear(&channel->window);
    state_window_clear(&channel->incoming.states);
    claim_set(&channel->memory, 0);
    claim_set(&channel->window_memory, 0);
    uv_mutex_destroy(&channel->incoming.lock);
    free(channel);
}

const Edition *channel_edition(Channel *channel, EditionKind kind, uint64_t seq) {
    Edition *edition = &channel->editions[kind];
    if (edition->status.seq < seq && edition_update(edition, channel->services, channel->state)) {
        channel_retain(channel);
    }
    return edition->status.seq >= seq ? edition : NULL;
}
