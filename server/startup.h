/* Finding the tables to start with: a recording, those in the journal, or the configured scene. */
#pragma once

#include "server/feed/tables.h"
#include "server/runtime/config.h"
#include "server/runtime/log.h"

typedef struct {
    TableRecord *records;
    Table **tables;
    size_t count;
    LoadedRecording *recording; /* In place of those, under --replay. It must outlast the pools. */
    Playhead playhead;
} Startup;

/* A journal that is refused has not been written to. Call startup_clear() whatever the result. */
bool startup_load(Startup *startup, Journal *journal, const Config *config, Log *log, Error *error);
/* Hands the tables over and sets them going. */
void startup_launch(Startup *startup, Tables *tables);
void startup_clear(Startup *startup);

/* caromd --check: whether the server could start with these settings. */
/* Fails with the error that start-up would give. It takes no port and no lock, and writes no file,
 * so it is safe beside a running server. Of a journal it therefore reads only the header. */
bool startup_check(const Config *config, Log *log, Error *error);
