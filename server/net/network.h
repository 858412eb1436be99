/* The network thread, which accepts clients, handles their sockets' events, and drops some when
 * memory or sockets run short. It runs libwebsockets on that library's own poll loop, which costs
 * half as much per message as running it on libuv's. */
#pragma once

#include "server/net/connection.h"

typedef struct Network Network;

/* Takes the listener's socket and starts the thread. The thread owns `server` and reads the mailbox
 * until network_stop() returns. */
Network *network_start(Server *server, Error *error);
/* Reads the tokens again, and gives each connection the role that it now has. */
void network_reload(Network *network);
/* Stops the tables, closes every connection, waits up to a second for the clients to be told, and
 * frees the network. */
void network_stop(Network *network);
