/* A WebSocket connection to the server that reconnects by itself. It passes text in both directions
 * without parsing it, and drops a connection that brings too long a message. */
#pragma once

#include "lib/address.h"

typedef struct Connection Connection;

typedef struct {
    Address address;
    int silence_ms; /* A connection or an attempt that is silent for this long is dropped. */

    /* These handlers run inside connection_run(). Nothing is read while one runs, so a slow handler
     * holds the server back instead of filling memory. */
    void (*on_message)(void *user, const char *text, size_t size);
    void (*on_lost)(void *user, const char *reason); /* A connection or an attempt ended. */
    void *user;
} ConnectionDef;

/* Copies `def`. Returns NULL and fills `error` on failure. */
Connection *connection_create(const ConnectionDef *def, Error *error);
/* Must not be called while connection_run() is running. */
void connection_destroy(Connection *connection);

/* Connects, and reconnects with random back-off, until connection_stop(). */
void connection_run(Connection *connection);

/* Any thread or handler may call these two. */
void connection_stop(Connection *connection);
/* Queues a copy of `text`. Fails if there is no connection or the queue is full. The queue is
 * emptied when a connection is lost, so that an old command cannot reach the table much later. */
bool connection_send(Connection *connection, const char *text, Error *error);
