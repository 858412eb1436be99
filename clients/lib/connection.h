/* A WebSocket connection to the server that reconnects by itself. It passes text in both directions
 * without parsing it, and drops a connection that brings too long a message. */
#pragma once

#include <stdint.h>

#include "lib/address.h"

typedef struct Connection Connection;

typedef struct {
    Address address;
    int silence_ms; /* A connection or an attempt that is silent for this long is dropped. */

    /* These handlers run inside connection_run(). Nothing is read while one runs, so a slow handler
     * holds the server back instead of filling memory. */
    void (*on_message)(void *user, const char *text, size_t size);
    /* A connection or an attempt ended. The code is ERROR_UNAUTHORIZED for a refused token. */
    void (*on_lost)(void *user, const Error *reason);
    void *user;
} ConnectionDef;

/* Copies `def`. Returns NULL and fills `error` on failure. */
Connection *connection_create(const ConnectionDef *def, Error *error);
/* Must not be called while connection_run() is running. */
void connection_destroy(Connection *connection);

/* Connects, and reconnects with random back-off, until connection_stop(). Each attempt reads the
 * token's file again. */
void connection_run(Connection *connection);

/* Any thread or handler may call these two. */
void connection_stop(Connection *connection);
/* Queues a copy of `text`. Fails if there is no connection or the queue is full. The queue is
 * emptied when a connection is lost, so that an old command cannot reach the table much later. */
bool connection_send(Connection *connection, const char *text, Error *error);

/* Exponential back-off with jitter, for connecting again after a failure. */
enum { BACKOFF_FIRST_MS = 250, BACKOFF_MAX_MS = 5000 };

/* The limit starts at BACKOFF_FIRST_MS and doubles with each earlier failure. `random_bits` picks a
 * wait in its upper half, so that the clients of a restarted server do not all return at once. */
static inline uint32_t backoff_ms(uint64_t earlier_failures, uint32_t random_bits) {
    uint32_t limit = BACKOFF_FIRST_MS;
    for (uint64_t i = 0; i < earlier_failures && limit < BACKOFF_MAX_MS; i++) limit *= 2;
    if (limit > BACKOFF_MAX_MS) limit = BACKOFF_MAX_MS;
    return limit - random_bits % (limit / 2);
}
