/* What all connections share. It belongs to the network's thread. */
#pragma once

#include "server/feed/tables.h"
#include "server/net/listener.h"
#include "server/runtime/access.h"

typedef struct {
    const Services *services;
    const Listener *listener;
    bool loopback; /* It listens to this machine alone. */
    Access access;
    Tables tables;
    List connections;
    size_t max_sockets;
    size_t subscribers, max_subscribers;
    size_t reserved_subscribers; /* Beyond those, for bearers of the control token. */
    size_t pending_posts; /* Commands over HTTP that wait at a table, each holding a socket. */
} Server;
