/* What every part of the server may use. It all outlives them. */
#pragma once

#include "core/config.h"
#include "core/log.h"
#include "core/mailbox.h"
#include "core/pool.h"

typedef struct {
    const Config *config;
    Log *log;
    Pool *pool;
    Mailbox *mailbox;
} Services;

/* Work too slow for the network's thread. Lives inside its owner. */
typedef struct Errand {
    void (*work)(struct Errand *errand); /* On a worker. */
    void (*done)(struct Errand *errand); /* Then on the network's thread. */

    Job job;
    Letter letter;
    Mailbox *mailbox;
} Errand;

void errand_start(const Services *services, Errand *errand);
