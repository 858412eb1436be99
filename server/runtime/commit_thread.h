/* The thread that writes to the journal. It commits all that is waiting at once, so that many
 * tables share one wait for the disk, and it lets old history go. */
#pragma once

#include <uv.h>

#include "journal/journal.h"
#include "server/runtime/config.h"
#include "server/runtime/log.h"

typedef struct CommitThread CommitThread;

/* A write, and how it went. */
typedef struct {
    JournalWrite write;
    uv_sem_t done; /* Posted when the rest is set. */
    bool ok;
    Error error;
} CommitRequest;

typedef struct {
    bool failing; /* The last write failed, with `error`. It tries again each second. */
    Error error;
    uint64_t bytes;
} CommitThreadHealth;

CommitThread *commit_thread_start(Journal *journal, const Config *config, Log *log);
/* Once nothing is being deposited. */
void commit_thread_stop(CommitThread *commit_thread);

void commit_thread_submit(CommitThread *commit_thread, CommitRequest *request);
CommitThreadHealth commit_thread_health(CommitThread *commit_thread);
