#include "net/connection.h"

#include <string.h>

#include "base/text.h"
#include "feed/state_feed.h"

/* libwebsockets copies what the socket will not take, so a fragment bounds what a stalled reader
 * costs. */
enum { FRAGMENT_SIZE = 65536 };
/* With this many replies unread, we read no more of the client's commands. */
enum { MOST_UNREAD = 256 };
#define HEARTBEAT_NS (2 * NS_PER_S)

_Static_assert(MESSAGE_HEADROOM >= LWS_PRE, "a frame's header must fit before a message");

typedef struct {
    Link link;
    Message *message;
    uint64_t seq;
} Outgoing;

Connection *connection_create(Site *site, const char *peer) {
    Connection *connection = NEW(Connection);
    *connection = (Connection){.references = 2, .site = site, .open = true};
    text_copy(connection->peer, sizeof connection->peer, peer);
    list_append(&site->connections, &connection->link);
    return connection;
}

static Message *take_outgoing(Connection *connection) {
    Link *link = list_take(&connection->outbox);
    if (!link) return NULL;
    Outgoing *outgoing = OWNER(link, Outgoing, link);
    Message *message = outgoing->message;
    free(outgoing);
    return message;
}

static void unsubscribe(Connection *connection) {
    if (!connection->feed) return;
    connection->feed->kind->destroy(connection->feed);
    connection->feed = NULL;
    connection->site->subscribers--;
}

void connection_closed(Connection *connection) {
    if (!connection->open) return;
    connection->open = false;
    connection->wsi = NULL;
    unsubscribe(connection);
    message_release(connection->sending);
    while (connection->outbox.first) message_release(take_outgoing(connection));
    buffer_free(&connection->inbound);
    list_remove(&connection->site->connections, &connection->link);
    connection_release(connection);
}

Connection *connection_retain(Connection *connection) {
    connection->references++;
    return connection;
}

void connection_release(Connection *connection) {
    if (--connection->references > 0) return;
    channel_release(connection->channel);
    free(connection);
}

static bool has_output(Connection *connection) {
    return connection->sending || connection->outbox.first || connection->parting == LEAVING ||
           (connection->feed && connection->feed->kind->has_news(connection->feed));
}

static void wake(void *subscriber) {
    Connection *connection = subscriber;
    if (connection->wsi && has_output(connection)) lws_callback_on_writable(connection->wsi);
}

static void throttle(Connection *connection) {
    bool full = connection->outbox.count >= MOST_UNREAD;
    if (full == connection->throttled) return;
    connection->throttled = full;
    lws_rx_flow_control(connection->wsi, LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                             LWS_RXFLOW_REASON_APPLIES |
                                             LWS_RXFLOW_REASON_USER_BOOL |
                                             (full ? 0 : LWS_RXFLOW_REASON_APPLIES_ENABLE_BIT));
}

void connection_send(Connection *connection, Message *message, uint64_t seq) {
    if (!connection->wsi || connection->parting != STAYING) {
        message_release(message);
        return;
    }
    Outgoing *outgoing = NEW(Outgoing);
    *outgoing = (Outgoing){.message = message, .seq = seq};
    list_append(&connection->outbox, &outgoing->link);
    throttle(connection);
    wake(connection);
}

void connection_subscribe(Connection *connection) {
    Channel *channel = connection->channel;
    Buffer hello = message_begin();
    wire_hello(&hello, &(Hello){channel->name, channel->history, "control"});
    connection_send(connection, message_finish(&hello), 0);

    connection->feed = state_feed_create(channel);
    connection->feed->wake = wake;
    connection->feed->subscriber = connection;
    connection->site->subscribers++;
}

void connection_end(Connection *connection, const char *farewell) {
    if (connection->parting != STAYING) return;
    unsubscribe(connection);
    connection->parting = LEAVING;
    connection->farewell = farewell;
    wake(connection);
}

void connection_heartbeat(Connection *connection, uint64_t now_ns) {
    if (!connection->feed || connection->sending || connection->outbox.first) return;
    if (now_ns < connection->last_sent_ns + HEARTBEAT_NS) return;
    Buffer text = message_begin();
    wire_heartbeat(&text);
    connection_send(connection, message_finish(&text), 0);
}

static Message *next_message(Connection *connection) {
    Feed *feed = connection->feed;
    Link *first = connection->outbox.first;
    bool feed_first = feed && (!first || OWNER(first, Outgoing, link)->seq > feed->seq);
    Message *message = feed_first ? feed->kind->pull(feed) : NULL;
    return message ? message : take_outgoing(connection);
}

static bool write_fragment(Connection *connection) {
    const Message *message = connection->sending;
    size_t total = message->size - connection->websocket; /* A frame needs no newline. */
    size_t size = total - connection->sent;
    if (size > FRAGMENT_SIZE) size = FRAGMENT_SIZE;
    bool first = connection->sent == 0, last = connection->sent + size == total;
    int mode =
        connection->websocket ? lws_write_ws_flags(LWS_WRITE_TEXT, first, last) : LWS_WRITE_HTTP;

    /* The frame's header overwrites the end of the fragment before, which others still need. */
    unsigned char *start = (unsigned char *)message->text + connection->sent, saved[LWS_PRE];
    memcpy(saved, start - LWS_PRE, LWS_PRE);
    int written = lws_write(connection->wsi, start, size, (enum lws_write_protocol)mode);
    memcpy(start - LWS_PRE, saved, LWS_PRE);

    connection->sent += size;
    connection->last_sent_ns = clock_now_ns();
    if (last) {
        message_release(connection->sending);
        connection->sending = NULL;
        connection->sent = 0;
    }
    return written >= 0;
}

static bool leave(Connection *connection) {
    connection->parting = LEFT;
    if (connection->websocket) {
        lws_close_reason(connection->wsi, LWS_CLOSE_STATUS_GOINGAWAY,
                         (unsigned char *)connection->farewell, strlen(connection->farewell));
    }
    return false;
}

bool connection_write(Connection *connection) {
    if (connection->parting == LEFT) return true;
    bool leaving = connection->parting == LEAVING;
    /* A close frame may interrupt a long message, which would otherwise hold it up. */
    if (leaving && connection->websocket && connection->sent > 0) return leave(connection);
    if (!connection->sending) connection->sending = next_message(connection);
    if (!connection->sending) return !leaving || leave(connection);
    if (!write_fragment(connection)) return false;
    throttle(connection);
    wake(connection);
    return true;
}
