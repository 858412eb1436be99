/* The queue in which watchers wait to be written the next fragment of a long message. Only a few
 * are let through on each turn of the network's loop. The turns therefore stay short however many
 * watchers there are, and controllers and short messages, which never queue, are served promptly.
 */
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>

#include "base/list.h"

/* A socket's place in the queue. It is embedded in the connection, and begins as zeros. */
typedef struct {
    Link link;
    struct lws *wsi;
    enum { TURN_NONE, TURN_WAITING, TURN_GRANTED } stage;
} WriteTurn;

/* Has the socket's writable callback called once its turn has come, with `stage` TURN_GRANTED. */
void write_queue_request(List *queue, WriteTurn *turn, struct lws *wsi);
/* Ends the turn, or gives up the place in the queue. */
void write_queue_leave(List *queue, WriteTurn *turn);
/* Grants the turns for one pass of a loop that polls `sockets` sockets. */
void write_queue_grant(List *queue, size_t sockets);
