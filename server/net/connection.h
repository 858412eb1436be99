/* One socket, HTTP or WebSocket, and what is waiting to be written to it. */
#pragma once

#include <libwebsockets.h>

#include "net/site.h"

typedef struct {
    unsigned references;
    Link link;
    Site *site;
    struct lws *wsi; /* NULL before it is adopted and once it has closed. */
    bool open, websocket;
    char peer[48];

    bool has_request;
    Channel *channel;
    Feed *feed;
    Buffer inbound;
    bool oversized; /* The inbound message has passed the limit, and is being discarded. */

    List outbox;
    Message *sending;
    size_t sent;
    uint64_t last_sent_ns;
    bool throttled;
    enum { STAYING, LEAVING, LEFT } parting;
    const char *farewell;
} Connection;

/* The site holds it until connection_closed(); the caller has a reference too. */
Connection *connection_create(Site *site, const char *peer);
void connection_closed(Connection *connection);
Connection *connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* Queues `message` and takes its reference. If the feed has a state up to `seq` ready, that goes
 * first, so that a client sees a command's effect before its reply. */
void connection_send(Connection *connection, Message *message, uint64_t seq);
/* Says hello, then follows the connection's channel. */
void connection_subscribe(Connection *connection);
/* Closes once the outbox is written. A WebSocket is told `farewell`, a string literal. */
void connection_end(Connection *connection, const char *farewell);

void connection_heartbeat(Connection *connection, uint64_t now_ns);
/* For the writable callback. Returns false if the socket should be closed. */
bool connection_write(Connection *connection);
