/* The thread that writes to the journal. It commits all that is waiting at once, so that many
 * tables share one wait for the disk, and it lets old history go. */
#pragma once

#include <uv.h>

#include "core/config.h"
#include "core/log.h"
#include "journal/journal.h"

typedef struct Archive Archive;

/* A write, and how it went. */
typedef struct {
    JournalWrite write;
    uv_sem_t done; /* Posted when the rest is set. */
    bool ok;
    Error error;
} Deposit;

typedef struct {
    bool failing; /* The last write failed, with `error`. It tries again each second. */
    Error error;
    uint64_t bytes;
} ArchiveHealth;

Archive *archive_start(Journal *journal, const Config *config, Log *log);
/* Once nothing is being deposited. */
void archive_stop(Archive *archive);

void archive_deposit(Archive *archive, Deposit *deposit);
ArchiveHealth archive_health(Archive *archive);
