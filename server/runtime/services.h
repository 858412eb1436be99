/* The services that every part of the server shares. They outlive all of their users. */
#pragma once

#include "journal/journal.h"
#include "server/runtime/budget.h"
#include "server/runtime/catalog.h"
#include "server/runtime/config.h"
#include "server/runtime/log.h"
#include "server/runtime/workers.h"

/* Counters for limits and metrics. Only the network thread may use them. */
typedef struct {
    size_t loggers, past_searches;
    uint64_t sent_bytes, command_bytes, encoded_states, skipped_states, dropped_readers;
    uint64_t refusals[ERROR_UNAVAILABLE + 1]; /* Refused commands, by error code. */
} Usage;

typedef struct {
    const Config *config;
    Log *log;
    Catalog *catalog;
    Journal *journal;
    struct CommitThread *commit_thread; /* See server/table/journal_writer.h. */
    Usage *usage;
    Budget *budget;
    Workers *workers;
    Workers *background; /* Low-priority workers, which regenerate history. */
    Mailbox *mailbox;
} Services;
