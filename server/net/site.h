/* What all connections share. It belongs to the network's thread. */
#pragma once

#include "feed/channel.h"

typedef struct {
    const Services *services;
    bool loopback; /* It listens to this machine alone. */
    Channel *main;
    List connections;
    size_t subscribers, max_subscribers;
} Site;
