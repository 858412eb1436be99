/* A WebSocket to the server that comes back by itself. It carries text and does not look inside. */
#pragma once

#include <stddef.h>

#include "lib/address.h"

typedef struct Connection Connection;

typedef struct {
    Address address;
    int silence_ms;     /* A link or an attempt that is silent for this long is given up. */
    size_t max_message; /* So is one that brings a longer message. */
    size_t max_unsent;  /* How many bytes of commands may wait to be sent. */

    /* These run inside connection_run(). Nothing is read meanwhile, so a slow one holds the server
     * back instead of filling memory. */
    void (*on_message)(void *user, const char *text, size_t size);
    void (*on_lost)(void *user, const char *reason); /* A link ended, or an attempt failed. */
    void *user;
} ConnectionDef;

/* The caller adds the address and both handlers. */
ConnectionDef connection_default_def(void);
/* Copies `def`. Returns NULL and fills `error` on failure. */
Connection *connection_create(const ConnectionDef *def, Error *error);
/* Not while connection_run() is running. */
void connection_destroy(Connection *connection);

/* Connects, and reconnects with random back-off, until connection_stop(). */
void connection_run(Connection *connection);

/* Any thread or handler may call these two. */
void connection_stop(Connection *connection);
/* Queues a copy of `text`. Fails if there is no link, or too much is waiting. What a link leaves
 * unsent is dropped: an old command must not surprise a later table. */
bool connection_send(Connection *connection, const char *text, Error *error);
