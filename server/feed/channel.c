#include "server/feed/channel.h"

#include <assert.h>

static void wake_listeners(Channel *channel) {
    LIST_EACH(link, &channel->listeners) {
        ChannelListener *listener = CONTAINER_OF(link, ChannelListener, link);
        listener->wake(listener->owner);
    }
}

/* Without the memory for earlier states, the motion feed makes do with key frames. */
static void add_states(Channel *channel, StateWindow *states) {
    StateWindow *window = &channel->window;
    Error unused;
    bool keep_earlier = channel->driver.followers > 0;
    if (keep_earlier)
        keep_earlier =
            claim_grow(&channel->window_memory, window->bytes + states->bytes, "", &unused);
    state_window_move(window, states, keep_earlier);
    claim_set(&channel->window_memory, window->count > 1 ? window->bytes : 0);
    channel->state = window->states[window->count - 1];
}

static void take_updates(Callback *callback) {
    Channel *channel = CONTAINER_OF(callback, Channel, driver.on_updates);
    DriverUpdates updates = driver_take_updates(&channel->driver);
    add_states(channel, &updates.states);
    if (updates.has_pace) {
        channel->pace = updates.pace;
        channel->pace_reports++;
    }
    encode_cache_evict_larger(&channel->cache, channel->state->status.count);
    wake_listeners(channel);
}

static void release_after_stop(Callback *callback) {
    channel_release(CONTAINER_OF(callback, Channel, driver.on_stopped));
}

Channel *channel_create(const Services *services, Source *source) {
    Channel *channel = NEW(Channel);
    channel->references = 2; /* One is the caller's, and the other lasts until the driver stops. */
    channel->services = channel->cache.services = services;
    channel->record = source->record;
    channel->window_memory.share = &services->budget->tables;
    Driver *driver = &channel->driver;
    driver_init(driver, services, (DriverClock){clock_now_ns, clock_utc_ms}, source);
    driver->on_updates.run = take_updates;
    driver->on_stopped.run = release_after_stop;
    take_updates(&driver->on_updates);
    workers_add(services->workers, &driver->job);
    return channel;
}

void channel_close(Channel *channel, const char *why) {
    if (channel->closed) return;
    channel->closed = why;
    driver_stop(&channel->driver);
    wake_listeners(channel);
}

Channel *channel_retain(Channel *channel) {
    assert(channel->references > 0);
    channel->references++;
    return channel;
}

void channel_release(Channel *channel) {
    if (!channel || --channel->references > 0) return;
    assert(channel->closed && !channel->listeners.first);
    encode_cache_clear(&channel->cache);
    state_window_clear(&channel->window);
    claim_set(&channel->window_memory, 0);
    driver_clear(&channel->driver);
    free(channel);
}

static void encode_on_worker(AsyncWork *async) {
    cache_entry_encode(CONTAINER_OF(async, CacheEntry, async));
}

static void finish_encoding(AsyncWork *async) {
    CacheEntry *entry = CONTAINER_OF(async, CacheEntry, async);
    Channel *channel = CONTAINER_OF(entry->cache, Channel, cache);
    cache_entry_finish(entry);
    encode_cache_evict_larger(&channel->cache, channel->state->status.count);
    wake_listeners(channel);
    channel_release(channel);
}

static void start_deferred_encoding(Channel *channel) {
    CacheEntry *entry = encode_cache_take_deferred(&channel->cache);
    if (!entry) return;
    channel_retain(channel);
    entry->async = (AsyncWork){.work = encode_on_worker, .done = finish_encoding};
    async_work_start(channel->services->mailbox, channel->services->workers, &entry->async);
}

const CacheEntry *channel_encode_state(Channel *channel, EncodeKey key, uint64_t min_seq) {
    const CacheEntry *entry = encode_cache_state(&channel->cache, key, channel->state, min_seq);
    start_deferred_encoding(channel);
    return entry;
}

CacheEntry *channel_encode_motion(Channel *channel, EncodeKey key, StateRange range) {
    CacheEntry *entry = encode_cache_motion(&channel->cache, key, range, channel->subscribers);
    start_deferred_encoding(channel);
    return entry;
}

bool channel_require_live(const Services *services, const char *lack, Error *error) {
    return !services->config->replay ||
           error_set(error, ERROR_CONFLICT, "this server plays a recording, and %s", lack);
}
