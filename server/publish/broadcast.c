#include "server/publish/broadcast.h"

#include <string.h>

#include "base/text.h"

/* The repeats stand in for heartbeats, so they come as often. */
#define REPEAT_NS (2 * NS_PER_S)

/* The marks go straight after the type, where a viewer finds them without parsing the rest. */
static void add_line(Broadcast *broadcast, const char *text, size_t size, bool repeat) {
    size_t type_size = strcspn(text, ",}");
    buffer_add(&broadcast->ready, text, type_size);
    buffer_add_count(&broadcast->ready, ",\"serial\":", ++broadcast->serial);
    if (repeat) buffer_add_bool(&broadcast->ready, ",\"repeat\":", true);
    buffer_add(&broadcast->ready, text + type_size, size - type_size);
}

static bool is_same(const Message *a, const Message *b) {
    return a && a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}

/* Returns whether it was a `motion`. */
static bool pull(Broadcast *broadcast, uint64_t now_ns) {
    Feed *feed = broadcast->feed;
    Message *message = feed->kind->pull(feed);
    if (!message) return false;
    bool motion = text_starts_with(message->text, "{\"type\":\"motion\""), repeat = false;
    if (motion) {
        repeat = feed->seq == broadcast->seq;
        broadcast->seq = feed->seq;
        if (broadcast->repeat_ns == NEVER) broadcast->repeat_ns = now_ns + REPEAT_NS;
    } else if (text_starts_with(message->text, "{\"type\":\"scene\"")) {
        repeat = is_same(broadcast->scene, message);
        message_release(broadcast->scene);
        broadcast->scene = message_retain(message);
    }
    add_line(broadcast, message->text, message->size, repeat);
    message_release(message);
    return motion;
}

/* A new feed starts with the scene and a key frame. Pulling at once fixes that frame on the state
 * just sent, so that those who have kept up can pass over it and lose no instant. */
static void begin(Broadcast *broadcast, uint64_t now_ns) {
    Channel *channel = broadcast->channel;
    Feed *old = broadcast->feed;
    Query query = query_default();
    query.feed = FEED_MOTION;
    /* The new before the old goes: a table with no follower stops noting its changes. */
    broadcast->feed = feed_create(channel, &query, broadcast->wake, broadcast->owner);
    if (old) feed_destroy(old);
    broadcast->repeat_ns = NEVER;

    Buffer hello = {0};
    wire_hello(&hello, &(Hello){.table = channel->record.name,
                                .role = "watch",
                                .history = channel->record.history,
                                .replay = channel->recording != NULL});
    add_line(broadcast, hello.data, hello.size, old != NULL);
    buffer_free(&hello);
    pull(broadcast, now_ns);
}

static void refill(Broadcast *broadcast, uint64_t now_ns) {
    bool may_begin = !broadcast->feed || pull(broadcast, now_ns) ||
                     broadcast->seq == broadcast->channel->state->status.seq;
    if (may_begin && now_ns >= broadcast->repeat_ns) begin(broadcast, now_ns);
}

bool broadcast_next(Broadcast *broadcast, uint64_t now_ns, Buffer *out) {
    Buffer *ready = &broadcast->ready;
    if (ready->size == 0) refill(broadcast, now_ns);
    if (ready->size == 0) return false;
    size_t size = strcspn(ready->data, "\n");
    buffer_add(out, ready->data, size);
    buffer_consume(ready, size + 1);
    if (ready->size == 0) buffer_free(ready);
    return true;
}

void broadcast_interrupt(Broadcast *broadcast) {
    if (broadcast->feed) feed_destroy(broadcast->feed);
    message_release(broadcast->scene);
    buffer_free(&broadcast->ready);
    *broadcast = (Broadcast){.channel = broadcast->channel,
                             .wake = broadcast->wake,
                             .owner = broadcast->owner,
                             .serial = broadcast->serial};
}
