/* What every part of the server may use. It all outlives them. */
#pragma once

#include "core/archive.h"
#include "core/budget.h"
#include "core/mailbox.h"
#include "core/pool.h"

/* Counts that belong to the network's thread. */
typedef struct {
    size_t loggers;
    uint64_t sent_bytes, command_bytes, encoded_states, skipped_states, dropped_readers;
    uint64_t refusals[ERROR_UNAVAILABLE + 1]; /* Of commands, by code. */
} Usage;

typedef struct {
    const Config *config;
    Log *log;
    Journal *journal;
    Archive *archive;
    Usage *usage;
    Budget *budget;
    Pool *pool;
    Pool *background; /* For regenerating history. */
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

void errand_start(const Services *services, Pool *pool, Errand *errand);
