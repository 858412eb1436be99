/* What every part of the server may use. It all outlives them. */
#pragma once

#include "server/runtime/budget.h"
#include "server/runtime/commit_thread.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/workers.h"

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
    CommitThread *commit_thread;
    Usage *usage;
    Budget *budget;
    Workers *workers;
    Workers *background; /* For regenerating history. */
    Mailbox *mailbox;
} Services;
