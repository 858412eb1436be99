/* The network's thread: libwebsockets on its own poll loop, which costs half as much per message as
 * running it on libuv's. */
#pragma once

#include "server/net/listener.h"
#include "server/net/server.h"

typedef struct Network Network;

/* Takes the listener's socket, and serves `site` from a new thread, which owns the site and reads
 * the mailbox until network_stop() returns. */
Network *network_start(Server *server, const Listener *listener, Error *error);
/* Reads the tokens again, and gives each connection the role that it now has. */
void network_reload(Network *network);
/* Stops the tables, says goodbye to every client, waits up to a second for that, and frees all. */
void network_stop(Network *network);
