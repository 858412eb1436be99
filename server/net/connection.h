/* One socket, HTTP or WebSocket, and what is waiting to be written to it. */
#pragma once

#include <libwebsockets.h>

#include "server/feed/feed.h"
#include "server/net/http_request.h"
#include "server/net/server.h"

typedef enum {
    FRAMING_NONE,
    FRAMING_WEBSOCKET,
    FRAMING_CHUNKS_NEXT, /* From the message after this one, which is a response's head. */
    FRAMING_CHUNKS,
} Framing;

typedef struct Connection {
    unsigned references;
    bool open;
    Link link;
    Server *server;
    struct lws *wsi; /* NULL before it is adopted and once it has closed. */
    uint64_t opened_ns;
    uint64_t deadline_ns; /* It is dropped then. */
    bool dropped;

    /* Who it is. */
    char peer[PEER_SIZE];
    Token *token; /* Or NULL. */
    Role role;
    bool local;

    /* What it asked for. */
    bool has_request, head_only, accepts_chunks, body_completed, timeouts_cancelled;
    bool subscribed; /* It counts as one of the site's subscribers. */
    char *origin;    /* Of the page that asked, or NULL. */
    Query query;
    Channel *channel;
    Feed *feed;

    /* Inbound. */
    Body body;
    void (*on_body)(struct Connection *connection); /* NULL to discard the body. */
    Inbound inbound;
    unsigned recent_reads; /* Received from a watcher since the last sweep. */
    bool throttled;

    /* Outbound. */
    Framing framing;
    List outbox;
    Message *sending;
    size_t sent;
    uint64_t last_sent_ns;
    bool ping_due; /* In place of a heartbeat that a WebSocket has filtered out. */
    enum { CLOSE_NONE, CLOSE_PENDING, CLOSE_DONE } close_state;
    const char *close_reason;
} Connection;

/* The site holds it until connection_closed(); the caller has a reference too. */
Connection *connection_create(Server *server, const char *peer);
void connection_closed(Connection *connection);
Connection *connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* Queues `message` and takes its reference. If the feed has a state up to `seq` ready, that goes
 * first, so that a client sees a command's effect before its reply. */
void connection_send(Connection *connection, Message *message, uint64_t seq);
/* Follows the connection's channel, as its query asks, or stops. */
void connection_follow(Connection *connection);
void connection_unfollow(Connection *connection);
/* Closes once the outbox is written. A WebSocket is told `farewell`, a string literal. */
void connection_end(Connection *connection, const char *close_reason);

/* Lets go of all that it holds, and has its socket closed without a word. */
void connection_drop(Connection *connection);
/* How much of the readers' share of the budget it keeps from being given back. */
uint64_t connection_unread_bytes(const Connection *connection);

/* Whether the reader of an HTTP feed has hung up, or sent what it should not. */
bool connection_feed_hung_up(const Connection *connection);

/* Does inbound_check() after `added` bytes have arrived, and counts the read against the allowance
 * of a watcher. */
bool connection_check_inbound(Connection *connection, size_t added, Error *error);
/* A few times a second: sends a heartbeat, renews the allowance, enforces the deadline. */
void connection_sweep(Connection *connection, uint64_t now_ns);
/* For the writable callback. Returns false if the socket should be closed. */
bool connection_write(Connection *connection);
