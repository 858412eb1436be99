/* The state that all connections share. Only the network thread uses it while the network runs. */
#pragma once

#include "server/feed/tables.h"
#include "server/net/listener.h"
#include "server/runtime/access.h"

typedef struct {
    const Services *services;
    const Listener *listener;
    bool loopback; /* The server listens to this machine only. */
    Access access;
    Tables tables;
    List connections;
    size_t max_sockets;
    size_t subscribers, max_subscribers;
    size_t reserved_subscribers; /* These extra slots are for holders of the control token. */
    size_t pending_posts;        /* Each POSTed command holds a socket while it waits. */
} Server;
