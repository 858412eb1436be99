/* The thread that writes to the journal and trims its old history. It commits all waiting requests
 * in one transaction (a group commit), so that many tables share one wait for the disk. */
#pragma once

#include <uv.h>

#include "journal/journal.h"
#include "server/runtime/config.h"
#include "server/runtime/log.h"

typedef struct CommitThread CommitThread;

/* A write to commit, and its result. */
typedef struct {
    JournalWrite write;
    uv_sem_t done; /* The thread posts this once it has set `ok` and `error`. */
    bool ok;
    Error error;
} CommitRequest;

typedef struct {
    bool failing; /* The last write failed with `error`. The thread retries every second. */
    Error error;
    uint64_t bytes; /* The size of the journal. */
} CommitThreadHealth;

CommitThread *commit_thread_start(Journal *journal, const Config *config, Log *log);
/* Stops and frees the thread. Every request must be done by then. */
void commit_thread_stop(CommitThread *self);

/* Any thread may submit. The caller must leave `request` alone until its `done` is posted. */
void commit_thread_submit(CommitThread *self, CommitRequest *request);
CommitThreadHealth commit_thread_health(CommitThread *self);
